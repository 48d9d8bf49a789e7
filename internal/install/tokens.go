package install

import (
	"slices"
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/safetext"
	"scrimp/internal/surface"
	"scrimp/internal/tokens"
	"scrimp/internal/upstream"
)

// Tokens is what the servers that change add to each request, in o200k tokens:
// definitions and instructions, or names where the client defers definitions.
type Tokens struct {
	Before int `json:"before"`
	After  int `json:"after"`
	// Uncounted is how many servers are left out, since their tools are not known.
	Uncounted int `json:"uncounted"`
}

// countTokens returns nil when no changing server's tools are known.
func countTokens(o *Options, setup *clients.Setup, tables []*table) *Tokens {
	count, known, definitions := &Tokens{}, false, 0
	for _, t := range tables {
		for _, s := range t.servers {
			if s.changes() && s.catalog != nil {
				known, definitions = true, definitions+surface.Cost(s.catalog.Tools)
			} else if s.changes() {
				count.Uncounted++
			}
		}
	}
	if !known {
		return nil
	}
	c := counter{setup.Client, setup.Deferral.Defers(definitions, o.Settings.ContextWindow)}
	for _, t := range tables {
		var joining []*Server
		for _, s := range t.servers {
			if !s.changes() || s.catalog == nil {
				continue
			}
			server, alone := *s.entry.Server, *o.Settings
			server.Disabled, server.Trim, server.InPlace, alone.Servers = false, true, true, []*config.Server{&server}
			if s.Outcome != Added {
				offered := slices.DeleteFunc(slices.Clone(s.catalog.Tools), func(tool *catalog.Tool) bool { return s.hides(tool.Name) })
				count.Before += c.pays(s.Name, s.entry.AlwaysLoad, offered, s.catalog.Instructions)
			}
			if s.Outcome != Wrapped {
				joining = append(joining, s)
				continue
			}
			after := surface.New(&alone, []*catalog.Catalog{s.catalog}, surface.Options{Only: server.Name})
			count.After += c.pays(s.Name, s.entry.AlwaysLoad, after.Tools, after.Instructions)
		}
		if joining != nil {
			count.After += c.gateway(o, t.gateway, joining)
			if t.gateway.entry != nil {
				count.Before += c.gateway(o, t.gateway, nil)
			}
		}
	}
	return count
}

// hides reports whether the client keeps one of the server's tools from the model.
func (s *Server) hides(tool string) bool {
	return (&config.Config{Servers: []*config.Server{s.entry.Server}}).Denies(s.entry.Server.Name, tool)
}

// counter prices tools as one client sends them.
type counter struct {
	client *clients.Client
	defers bool
}

func (c counter) pays(entry string, eager bool, listed []*catalog.Tool, instructions string) int {
	if c.defers && c.client.NamesServers {
		first, _, _ := strings.Cut(instructions, "\n")
		return tokens.Count("- mcp__" + entry + ": " + safetext.Cut(first, 250) + "\n")
	}
	total := tokens.Count(instructions)
	for _, tool := range listed {
		marked := c.client.HeedsMarks && tool.Fields.Object("_meta").True("anthropic/alwaysLoad")
		if c.defers && !eager && !marked {
			total += tokens.Count(c.client.ToolName(entry, tool.Name) + "\n")
		} else {
			total += tokens.CountBytes(tool.Definition())
		}
	}
	return total
}

// gateway prices a gateway with the servers that its config has, by their cached tools, and some more.
func (c counter) gateway(o *Options, g *gateway, joining []*Server) int {
	cfg := *o.Settings
	cfg.Servers = g.others(joining)
	pool := upstream.NewPool(&cfg, o.Dirs, upstream.Options{})
	defer pool.Close()
	var catalogs []*catalog.Catalog
	for _, server := range pool.Servers() {
		if known := server.Catalog(); known != nil {
			catalogs = append(catalogs, known)
		}
	}
	for _, s := range joining {
		server := *s.entry.Server
		if server.Disabled = false; s.entry.AlwaysLoad {
			server.Load = config.LoadEager
		}
		cfg.Servers, catalogs = append(cfg.Servers, &server), append(catalogs, s.catalog)
	}
	shown := surface.New(&cfg, catalogs, surface.Options{})
	return c.pays(g.name, false, shown.Tools, shown.Instructions)
}
