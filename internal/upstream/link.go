package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"scrimp/internal/config"
	"scrimp/internal/protocol"
)

const defaultStartup = 60 * time.Second

// link is one client's tie to one server. It outlives the connections.
type link struct {
	server *Server
	owner  *Client // nil when the server is shared

	mu          sync.Mutex
	conn        *conn
	opening     *attempt
	visits      []*visit
	kept        bool // it has been used for more than its lists
	subscribers map[string][]*Client

	subscribing sync.Mutex
}

// visit is one use of a link, from before the connection opens until the result is in.
type visit struct {
	client *Client
	peer   Peer // nil when there is no request of the client's behind it
	asking int  // questions that are out to the peer
}

type attempt struct {
	done chan struct{}
	conn *conn
	err  error
}

func newLink(s *Server, owner *Client) *link {
	return &link{server: s, owner: owner, subscribers: map[string][]*Client{}}
}

func (l *link) lifetime() context.Context {
	if l.owner == nil {
		return l.server.pool.ctx
	}
	return l.owner.ctx
}

func (l *link) enter(c *Client, peer Peer, keep bool) *visit {
	v := &visit{client: c, peer: peer}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.visits, l.kept = append(l.visits, v), l.kept || keep
	return v
}

// leave ends a visit. After the last one, a server that was started only for its lists stops.
func (l *link) leave(v *visit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.visits, v)
	l.visits = slices.Delete(l.visits, i, i+1)
	if len(l.visits) == 0 && !l.kept && l.conn != nil {
		l.conn.stop(errStopped)
	}
}

// current returns the open connection, or nil.
func (l *link) current() *conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.live()
}

func (l *link) live() *conn {
	if l.conn != nil && l.conn.ctx.Err() != nil {
		l.conn = nil
	}
	return l.conn
}

// open returns the connection, and makes one if there is none. Those who ask
// meanwhile share the attempt, which goes on when they give up.
func (l *link) open(ctx context.Context, declared protocol.Declared) (*conn, error) {
	l.mu.Lock()
	if c := l.live(); c != nil {
		l.mu.Unlock()
		return c, nil
	}
	if l.opening == nil {
		l.opening = &attempt{done: make(chan struct{})}
		go l.attempt(l.opening, declared)
	}
	a := l.opening
	l.mu.Unlock()
	select {
	case <-a.done:
		return a.conn, a.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *link) attempt(a *attempt, declared protocol.Declared) {
	defer l.leave(l.enter(l.owner, nil, false))
	limit := cmp.Or(config.Seconds(l.server.Config.StartupTimeoutSeconds), defaultStartup)
	ctx, cancel := context.WithTimeoutCause(l.lifetime(), limit,
		fmt.Errorf("it did not answer within %v of starting; if it needs longer, set startupTimeoutSeconds", limit))
	defer cancel()
	a.conn, a.err = l.connect(ctx, declared)
	l.mu.Lock()
	l.conn, l.opening = a.conn, nil
	l.mu.Unlock()
	close(a.done)
}

// connect makes a connection that is ready for calls: greeted, its catalog
// renewed, and the link's subscriptions in force.
func (l *link) connect(ctx context.Context, declared protocol.Declared) (*conn, error) {
	s := l.server
	if s.Config.Held != "" {
		return nil, newFailure(s, nil, errors.New("not started: "+s.Config.Held))
	}
	cached := s.Catalog() != nil
	c, err := l.dial(ctx, declared)
	if err != nil {
		return nil, err
	}
	// With a cached catalog, calls can go on without a new one.
	if c.listErr = c.firstLists(ctx, cached); c.listErr != nil && (!cached || c.ctx.Err() != nil) {
		c.stop(c.listErr)
		return nil, c.listErr
	}
	l.resubscribe(ctx, c)
	return c, nil
}

// addressee picks the visit that a server's message concerns, when the
// transport does not say. With several it is a guess, so there is none unless
// all are one client's. It prefers one that is not already being asked.
func (l *link) addressee() *visit {
	l.mu.Lock()
	defer l.mu.Unlock()
	var best *visit
	for _, v := range l.visits {
		switch {
		case v.peer == nil:
		case best != nil && v.client != best.client:
			return nil
		case best == nil || v.asking <= best.asking:
			best = v
		}
	}
	return best
}

// markAsking counts a question to a visit's peer until the returned function is called.
func (l *link) markAsking(v *visit) (done func()) {
	add := func(n int) {
		l.mu.Lock()
		defer l.mu.Unlock()
		v.asking += n
	}
	add(1)
	return func() { add(-1) }
}
