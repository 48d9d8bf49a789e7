package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/safetext"
	"scrimp/internal/surface"
	"scrimp/internal/wrap"
)

const (
	// gatewayName is the entry under which a client knows scrimp's gateway.
	gatewayName = "scrimp"
	// firstLineLength is how much of a server's instructions Codex shows while it defers.
	firstLineLength = 250
)

// price works out what the client pays now, without scrimp and with it.
func (c *Client) price() {
	c.Style, c.Deferral = wrap.Gateway, c.deferral.Why
	if c.deferral.On {
		c.Style = wrap.InPlace
	}
	servers := c.measured()
	c.Installed = slices.ContainsFunc(servers, func(s *Server) bool { return s.Via != "" }) &&
		!slices.ContainsFunc(servers, func(s *Server) bool { return s.Via == "" && s.movable() })
	c.Pays, c.Defers = c.pay(servers, c.deferral)
	if c.deferral.On && !c.Defers && c.deferral.Percent > 0 {
		c.Deferral += fmt.Sprintf(", and these tools take under %d%% of the window", c.deferral.Percent)
	}
	direct := c.copies(func(s *Server) { s.Via = "" })
	c.WithoutScrimp, _ = c.pay(direct, c.deferral)
	c.IfDeferred, _ = c.pay(direct, clients.Deferral{On: true})
	moved := c.copies(func(s *Server) {
		if s.movable() {
			s.Via = wrap.Gateway
		}
	})
	c.WithGateway, _ = c.pay(moved, c.deferral)
	for _, s := range moved {
		if s.Via == wrap.Gateway {
			s.config.Load = cmp.Or(s.config.Load, config.LoadDeferred)
		}
	}
	c.WithSearch, _ = c.pay(moved, c.deferral)
	installed := c.copies(func(s *Server) {
		if s.Via == "" && s.movable() {
			s.Via, s.config.Trim = c.Style, s.config.Trim || c.Style == wrap.InPlace
			s.config.InPlace = c.Style == wrap.InPlace
		}
	})
	c.WithScrimp, _ = c.pay(installed, c.deferral)
}

func (s *Server) movable() bool { return s.Via != "" || s.entry == nil || s.entry.Fixed == "" }

// copies returns the measured servers, each with settings of its own that change has edited.
func (c *Client) copies(change func(*Server)) []*Server {
	servers := c.measured()
	for i, s := range servers {
		server, entry := *s, *s.config
		server.config = &entry
		change(&server)
		servers[i] = &server
	}
	return servers
}

// listing is what one entry of the client puts before it.
type listing struct {
	name         string
	tools        []*catalog.Tool
	instructions string
	alwaysLoad   bool
}

// pay returns the tokens that servers keep in the context, and whether the
// client defers their tools. It sets each server's placements. The client's own
// search tool is left out, since it is there with scrimp too.
func (c *Client) pay(servers []*Server, deferral clients.Deferral) (total int, deferred bool) {
	listings := c.listings(servers)
	if deferred = deferral.On; deferred && deferral.Percent > 0 {
		size := 0
		for _, l := range listings {
			size += c.counter.tools(l.tools)
		}
		deferred = deferral.Defers(size, c.settings.ContextWindow)
	}
	for _, l := range listings {
		total += c.introduction(l.name, l.instructions, deferred)
		for _, t := range l.tools {
			if deferred && !l.alwaysLoad && (!c.heedsMarks() || !markedAlwaysLoad(t)) {
				total += c.nameTokens(l.name, t.Name)
			} else {
				total += c.counter.tool(t)
			}
		}
	}
	for _, s := range servers {
		for t, how := range s.placements {
			if how == listed && deferred && !s.alwaysLoad() && (!c.heedsMarks() || !s.pinned(t)) {
				s.placements[t] = named
			}
		}
	}
	return total, deferred
}

// listings lays the servers out, and places each tool as if the client deferred nothing.
func (c *Client) listings(servers []*Server) []listing {
	var listings []listing
	var files []string
	gateways := map[string][]*Server{}
	for _, s := range servers {
		s.placements = make(map[*catalog.Tool]placement, s.Tools)
		for _, t := range s.catalog.Tools {
			s.placements[t] = listed
		}
		switch s.Via {
		case wrap.Gateway:
			file := cmp.Or(s.front, c.settings).Path
			if gateways[file] = append(gateways[file], s); len(gateways[file]) == 1 {
				files = append(files, file)
			}
		case wrap.InPlace:
			shown := c.surface([]*Server{s}, s.Name)
			listings = append(listings, listing{s.Name, shown.Tools, shown.Instructions, s.alwaysLoad()})
		default:
			listings = append(listings, listing{s.Name, s.catalog.Tools, s.catalog.Instructions, s.alwaysLoad()})
		}
	}
	for _, file := range files {
		shown := c.surface(gateways[file], "")
		listings = append(listings, listing{name: gatewayName, tools: shown.Tools, instructions: shown.Instructions})
		for _, s := range gateways[file] {
			eager := shown.Server(s.Name).Load == config.LoadEager
			for t := range s.placements {
				if !eager && !s.pinned(t) {
					s.placements[t] = hidden
				}
			}
		}
	}
	return listings
}

// surface returns what one scrimp shows of servers that share a config.
func (c *Client) surface(servers []*Server, only string) *surface.Surface {
	cfg := *cmp.Or(servers[0].front, c.settings)
	cfg.Servers = nil
	var catalogs []*catalog.Catalog
	for _, s := range servers {
		cfg.Servers, catalogs = append(cfg.Servers, s.config), append(catalogs, s.catalog)
	}
	return surface.New(&cfg, catalogs, surface.Options{Only: only, Cache: c.cache})
}

// introduction returns what the client shows of a server besides its tools.
func (c *Client) introduction(server, instructions string, deferred bool) int {
	if deferred && c.client != nil && c.client.NamesServers {
		first, _, _ := strings.Cut(instructions, "\n")
		instructions = "- mcp__" + server + ": " + safetext.Cut(first, firstLineLength) + "\n"
	}
	return c.counter.text(instructions)
}

// nameTokens returns what the client shows of a tool that it defers.
func (c *Client) nameTokens(server, tool string) int {
	switch {
	case c.client == nil:
		return c.counter.text("mcp__" + server + "__" + tool + "\n")
	case c.client.NamesServers:
		return 0
	}
	return c.counter.text(c.client.ToolName(server, tool) + "\n")
}

// alwaysLoad reports whether the client's entry exempts the server from its deferral.
func (s *Server) alwaysLoad() bool {
	return s.entry != nil && s.entry.AlwaysLoad && s.Via != wrap.Gateway
}

func (c *Client) heedsMarks() bool { return c.client == nil || c.client.HeedsMarks }

func markedAlwaysLoad(t *catalog.Tool) bool {
	return t.Fields.Object("_meta").True("anthropic/alwaysLoad")
}

// pinned reports whether a tool is listed whatever else is deferred.
func (s *Server) pinned(t *catalog.Tool) bool {
	if s.Via != wrap.Gateway && markedAlwaysLoad(t) {
		return true
	}
	return s.Via != "" && s.eager(t)
}

// eager reports whether scrimp's settings for the server keep a tool listed.
func (s *Server) eager(t *catalog.Tool) bool {
	return s.config.Load == config.LoadEager || slices.ContainsFunc(s.config.EagerTools, func(glob string) bool { return config.Match(glob, t.Name) })
}
