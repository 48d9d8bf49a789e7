package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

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
	for _, s := range t.servers {
		if !s.changes() {
			continue
		}
		server := *s.entry.Server
		server.Disabled = false // another file's entry may win here, and not in other projects
		switch input := slices.IndexFunc(s.entry.Variables, func(v clients.Variable) bool { return v.Kind == clients.Input }); {
		case !s.entry.Approved:
			s.unchecked("it was not started, since scrimp finds no approval of the project's servers")
		case input >= 0:
			s.unchecked("only the client can fill in " + s.entry.Variables[input].Written + ", so it was not checked")
		case byName[server.Name] == nil:
			cfg.Servers, byName[server.Name] = append(cfg.Servers, &server), s
		}
		if o.NoCheck && server.Remote() && len(server.Headers) == 0 && server.HeadersHelper == "" {
			s.unchecked("if it needs a login, run " + t.loginCommand(s))
		}
	}
	pool := upstream.NewPool(cfg, o.Dirs, upstream.Options{})
	defer pool.Close()
	if o.NoCheck || len(cfg.Servers) == 0 {
		for _, server := range pool.Servers() {
			byName[server.Name()].catalog = server.Catalog()
		}
		return
	}
	o.Checking(t.setup.Client.Title, len(cfg.Servers))
	for _, listing := range pool.FetchAll(ctx, func(l upstream.Listing) { o.Checked(l.Server.Name(), l.Err) }) {
		s := byName[listing.Server.Name()]
		switch s.catalog = listing.Catalog; {
		case errors.As(listing.Err, new(*login.NeededError)):
			s.stay(fmt.Sprintf("it needs a login, and scrimp cannot use that of %s (run %s, then install again)", t.setup.Client.Title, t.loginCommand(s)))
		case listing.Err != nil:
			s.stay("it did not answer through scrimp")
			p.problem(fmt.Errorf("%s: %w", t.setup.Client.Title, listing.Err))
		case rawjson.AsObject(s.catalog.Info).Text("name") == "scrimp":
			s.Outcome, s.Reason = Installed, "it is scrimp"
		}
	}
}

func (t *table) loginCommand(s *Server) string {
	name := s.entry.Server.Name
	if name != clients.LegalName(name) {
		name = strconv.Quote(name)
	}
	if s.Outcome == Added {
		return "`scrimp login " + name + "`"
	}
	return "`scrimp login " + name + " --client " + t.launcher.client + "`"
}

func (s *Server) unchecked(why string) {
	if s.Reason != "" {
		why = s.Reason + "; " + why
	}
	s.Reason = why
}
