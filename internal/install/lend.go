package install

import (
	"context"
	"slices"

	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/wrap"
)

// lends reports whether a client is to get the servers of scrimp's own config:
// the user named it or the config, and it has none.
func (o *Options) lends(setup *clients.Setup) bool {
	return (o.Named || o.ConfigFile != "" && setup.Found()) && o.Style != wrap.InPlace && len(setup.Problems) == 0 &&
		slices.ContainsFunc(o.Settings.Servers, func(s *config.Server) bool { return !s.Disabled }) &&
		!slices.ContainsFunc(setup.Entries, func(e *clients.Entry) bool { return e.File.Scope == clients.ScopeUser })
}

// lend adds a gateway for scrimp's own config to the user's file of a client.
func (p *Plan) lend(ctx context.Context, o *Options, setup *clients.Setup) *table {
	files := slices.DeleteFunc(slices.Clone(setup.Files), func(f clients.File) bool { return f.Scope != clients.ScopeUser })
	t := newTable(o, setup, files[max(0, slices.IndexFunc(files, func(f clients.File) bool { return f.Exists }))])
	reason := p.open(o, t)
	for _, server := range o.Settings.Servers {
		if !server.Disabled {
			s := newServer(&clients.Entry{Name: server.Name, File: t.File, Server: server, Approved: true})
			if s.Reason = reason; reason == "" {
				s.Outcome = Added
			}
			t.servers = append(t.servers, s)
		}
	}
	t.gateway = t.newGateway(o)
	t.gateway.config = o.Settings.Path
	p.check(ctx, o, t)
	if len(t.with(Added)) > 0 {
		t.file.plan(record{Client: t.launcher.client, Style: wrap.Gateway, Path: child(t.Key, t.gateway.name), After: t.gatewayEntry().JSON()})
	}
	return t
}
