package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/dispatch"
	"scrimp/internal/login"
	"scrimp/internal/rawjson"
	"scrimp/internal/upstream"
)

// launchOf is the same for two entries that start the same server under the same name.
func launchOf(s *config.Server) string {
	return string(rawjson.Marshal([]any{s.Name, s.Held, s.Command, s.Args, s.Env, s.EnvFile, s.Cwd, s.URL, s.Headers, s.HeadersHelper}))
}

// fetch gets the catalogs side by side. A server that several clients share is asked once.
func (r *Report) fetch(ctx context.Context, o Options) {
	wanted := config.Default()
	byLaunch := map[string][]*Server{}
	for _, s := range r.rows() {
		if s.config.Held != "" {
			continue
		}
		launch := launchOf(s.config)
		if byLaunch[launch] = append(byLaunch[launch], s); len(byLaunch[launch]) == 1 {
			entry := *s.config
			entry.StartupTimeoutSeconds = cmp.Or(entry.StartupTimeoutSeconds, o.StartupSeconds)
			wanted.Servers = append(wanted.Servers, &entry)
		}
	}
	pool := upstream.NewPool(wanted, o.Dirs, upstream.Options{})
	defer pool.Close()

	var waiting []string
	for _, s := range pool.Servers() {
		if o.Refresh || s.Catalog() == nil {
			waiting = append(waiting, s.Name())
		}
	}
	asked := len(waiting)
	r.Cached = len(wanted.Servers) - asked
	tell := func() {
		if o.Progress != nil && asked > 0 {
			o.Progress(waiting, asked)
		}
	}
	tell()
	get := pool.Catalogs
	if o.Refresh {
		get = pool.FetchAll
	}
	var work sync.WaitGroup
	defer work.Wait()
	get(ctx, func(listing upstream.Listing) {
		work.Go(func() {
			for _, s := range byLaunch[launchOf(listing.Server.Config)] {
				if listing.Err != nil {
					s.setError(listing.Err)
				} else {
					s.setCatalog(listing.Catalog, o.Config, o.Dirs.Cache)
				}
			}
		})
		if i := slices.Index(waiting, listing.Server.Name()); i >= 0 {
			waiting = slices.Delete(waiting, i, i+1)
			tell()
		}
	})
}

func (s *Server) setError(err error) {
	s.Status, s.Error = Failed, strings.TrimPrefix(err.Error(), "server "+s.Name+": ")
	if errors.As(err, new(*login.NeededError)) {
		s.Status = NeedsLogin
	}
}

func (s *Server) setCatalog(listed *catalog.Catalog, settings *config.Config, cache string) {
	policy := config.Config{Deny: s.deny, Servers: []*config.Server{s.config}}
	allowed := dispatch.Allowed(&policy, listed)
	s.Status, s.catalog, s.Denied = Measured, allowed, len(listed.Tools)-len(allowed.Tools)
	s.slim(settings, cache)
}
