package upstream

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/tokens"
)

// retryAfter is how long a server that gave no catalog is left alone by Warm.
const retryAfter = 10 * time.Second

// Server is one configured server and what is known of it.
type Server struct {
	Config *config.Server

	pool   *Pool
	shared *link // the one link of a server that is marked as shared
	cache  func() *cacheFile

	load       sync.Once
	catalog    atomic.Pointer[catalog.Catalog]
	legacyOnly atomic.Bool                   // it did not answer server/discover
	confirmed  atomic.Bool                   // the catalog came from the server, not the cache
	renewal    atomic.Pointer[chan struct{}] // closed once the last change notice is acted on
	updating   sync.Mutex

	mu       sync.Mutex
	warming  chan struct{}
	failure  error
	failedAt time.Time
}

func newServer(p *Pool, entry *config.Server) *Server {
	s := &Server{Config: entry, pool: p}
	s.cache = sync.OnceValue(func() *cacheFile { return newCacheFile(p, entry) })
	if entry.Shared {
		s.shared = newLink(s, nil)
	}
	return s
}

// Name returns the server's name in the config.
func (s *Server) Name() string { return s.Config.Name }

// Catalog returns the latest catalog, which may be the cached one, or nil. It starts nothing.
func (s *Server) Catalog() *catalog.Catalog {
	s.load.Do(func() {
		if s.Config.Held == "" {
			s.adopt(s.cache().read())
		}
	})
	return s.catalog.Load()
}

func (s *Server) adopt(entry *cacheEntry) bool {
	if entry == nil || !s.catalog.CompareAndSwap(nil, entry.catalog) {
		return false
	}
	s.legacyOnly.Store(entry.legacyOnly)
	return true
}

// Confirmed reports whether the server has given its catalog to this process.
func (s *Server) Confirmed() bool { return s.confirmed.Load() }

// Fetch asks the server for its catalog. One that was started just for that is stopped again.
func (s *Server) Fetch(ctx context.Context) (*catalog.Catalog, error) {
	return s.pool.own.Fetch(ctx, s)
}

// Failure returns why Warm got no catalog. It is nil while the server is still starting.
func (s *Server) Failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

// Warm fetches a missing catalog in the background, on a client's behalf. The
// channel closes when there is nothing more to wait for.
func (s *Server) Warm(c *Client) <-chan struct{} {
	missing := s.Catalog() == nil
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.warming != nil {
		return s.warming
	}
	done := make(chan struct{})
	if !missing || time.Since(s.failedAt) < retryAfter {
		close(done)
		return done
	}
	s.warming = done
	go func() {
		_, err := c.Catalog(c.ctx, s)
		if err != nil && c.ctx.Err() == nil {
			s.pool.log(err.Error())
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.warming = nil; c.ctx.Err() == nil { // a client that left says nothing about the server
			s.failure, s.failedAt = err, time.Now()
		}
		close(done)
	}()
	return done
}

// update applies fresh lists to a copy of the catalog, and publishes it if it differs.
func (s *Server) update(apply func(*catalog.Catalog), notices []string) {
	s.updating.Lock()
	defer s.updating.Unlock()
	old, next := s.Catalog(), &catalog.Catalog{Server: s.Name()}
	if old != nil {
		*next = *old
	}
	apply(next)
	changed := old == nil || !bytes.Equal(old.JSON(), next.JSON())
	if changed {
		for _, tool := range next.Tools {
			if tool.Tokens == 0 {
				tool.Tokens = tokens.CountBytes(tool.Definition())
			}
		}
		s.catalog.Store(next)
	}
	if first := !s.confirmed.Swap(true); changed || first {
		if err := s.cache().write(cacheEntry{s.catalog.Load(), s.legacyOnly.Load()}); err != nil {
			s.log("its catalog cannot be cached: " + err.Error())
		}
	}
	if changed || len(notices) > 0 {
		s.announce(notices)
	}
}

func (s *Server) announce(notices []string) {
	if s.pool.opts.Changed != nil {
		s.pool.opts.Changed(s, notices)
	}
}

func (s *Server) settle(ctx context.Context) {
	renewal := s.renewal.Load()
	if renewal == nil {
		return
	}
	select {
	case <-*renewal:
	case <-time.After(time.Second):
	case <-ctx.Done():
		return
	}
	s.renewal.CompareAndSwap(renewal, nil)
}

func (s *Server) log(line string) { s.pool.log(s.Name() + ": " + line) }

func (p *Pool) log(line string) {
	if p.opts.Log != nil {
		p.opts.Log(line)
	}
}
