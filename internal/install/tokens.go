package install

import (
	"scrimp/internal/catalog"
	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/surface"
	"scrimp/internal/tokens"
)

// Tokens is what the servers that change add to each request, in o200k tokens:
// definitions and instructions, or names where the client defers definitions.
type Tokens struct {
	Before int `json:"before"`
	After  int `json:"after"`
	// Uncounted is how many servers are left out, since their tools are not known.
	Uncounted int `json:"uncounted"`
}

func countTokens(o *Options, setup *clients.Setup, servers []*Server) *Tokens {
	count := &Tokens{}
	var known []*Server
	definitions := 0
	for _, s := range servers {
		if s.changes() && s.catalog != nil {
			known, definitions = append(known, s), definitions+surface.Cost(s.catalog.Tools)
		} else if s.changes() {
			count.Uncounted++
		}
	}
	if known == nil {
		return nil
	}
	defers := setup.Deferral.Defers(definitions, o.Settings.ContextWindow)
	pays := func(entry string, eager bool, listed []*catalog.Tool, instructions string) int {
		total := tokens.Count(instructions)
		for _, tool := range listed {
			marked := setup.Client.Name == "claude-code" && tool.Fields.Object("_meta").True("anthropic/alwaysLoad")
			if defers && !eager && !marked {
				total += tokens.Count(setup.Client.ToolName(entry, tool.Name) + "\n")
			} else {
				total += tokens.CountBytes(tool.Definition())
			}
		}
		return total
	}

	gateway := *o.Settings
	gateway.Servers = nil
	var moved []*catalog.Catalog
	for _, s := range known {
		server, alone := *s.entry.Server, *o.Settings
		server.Disabled, alone.Servers = false, []*config.Server{&server}
		var offered []*catalog.Tool
		for _, tool := range s.catalog.Tools {
			if !alone.Denies(server.Name, tool.Name) {
				offered = append(offered, tool)
			}
		}
		count.Before += pays(s.Name, s.entry.AlwaysLoad, offered, s.catalog.Instructions)
		if s.Outcome == Moved {
			gateway.Servers, moved = append(gateway.Servers, &server), append(moved, s.catalog)
			continue
		}
		server.Trim = true
		after := surface.New(&alone, []*catalog.Catalog{s.catalog}, surface.Options{Only: server.Name})
		count.After += pays(s.Name, s.entry.AlwaysLoad, after.Tools, after.Instructions)
	}
	if moved != nil {
		after := surface.New(&gateway, moved, surface.Options{})
		count.After += pays("scrimp", false, after.Tools, after.Instructions)
	}
	return count
}
