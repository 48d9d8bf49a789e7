package install

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/login"
	"scrimp/internal/rawjson"
	"scrimp/internal/upstream"
)

// check asks each server that would change for its tools, over the connection
// that scrimp serve uses. That also fills the cache, so the client's first
// start waits for no server. With NoCheck it only reads the cache.
func (p *Plan) check(ctx context.Context, o *Options, t *table) {
	cfg := config.Default()
	byName := map[string]*Server{}
	for _, s := range slices.Concat(t.with(Wrapped), t.with(Moved)) {
		server := *s.entry.Server
		server.Disabled = false // another file's entry may win here, and not in other projects
		switch input := slices.IndexFunc(s.entry.Variables, func(v clients.Variable) bool { return v.Kind == clients.Input }); {
		case !s.entry.Approved:
			s.unchecked("it is the project's and is not approved, so it was not started")
		case input >= 0:
			s.unchecked("only the client can fill in " + s.entry.Variables[input].Written + ", so it was not checked")
		case byName[server.Name] == nil:
			cfg.Servers, byName[server.Name] = append(cfg.Servers, &server), s
		}
		if o.NoCheck && server.Remote() && len(server.Headers) == 0 && server.HeadersHelper == "" {
			s.unchecked("if it needs a login, run scrimp login " + server.Name)
		}
	}
	pool := upstream.NewPool(cfg, o.Dirs, upstream.Options{})
	defer pool.Close()
	if o.NoCheck {
		for _, server := range pool.Servers() {
			byName[server.Name()].catalog = server.Catalog()
		}
		return
	}
	for _, listing := range pool.FetchAll(ctx, func(l upstream.Listing) {
		if o.Progress != nil {
			o.Progress(l.Server.Name(), l.Err)
		}
	}) {
		s := byName[listing.Server.Name()]
		switch s.catalog = listing.Catalog; {
		case errors.As(listing.Err, new(*login.NeededError)):
			s.stay("it needs a login, which only " + t.setup.Client.Title + " holds")
		case listing.Err != nil:
			s.stay("it did not answer through scrimp")
			p.problem(fmt.Errorf("%s: %w", t.setup.Client.Title, listing.Err))
		case rawjson.AsObject(s.catalog.Info).Text("name") == "scrimp":
			s.Outcome, s.Reason = Installed, "it is scrimp"
		}
	}
}

func (s *Server) unchecked(why string) {
	if s.Reason != "" {
		why = s.Reason + "; " + why
	}
	s.Reason = why
}
