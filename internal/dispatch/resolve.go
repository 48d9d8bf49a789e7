package dispatch

import (
	"context"
	"fmt"
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/safetext"
	"scrimp/internal/store"
	"scrimp/internal/upstream"
)

// Resolve finds the tool that an id names, if policy allows it. It also takes
// server__tool, server.tool, and a name that only one known tool has. It starts
// no server but the one named, and that only when the cache does not settle it.
func (r *Road) Resolve(ctx context.Context, caller Caller, id string) (*catalog.Tool, error) {
	server, name := r.split(id)
	if server == nil {
		return nil, r.unknown(id)
	}
	known := server.Catalog()
	var tool *catalog.Tool
	if known != nil {
		tool = known.Tool(name)
	}
	if r.Config.Denies(server.Name(), name) {
		return tool, deniedf("%s/%s is denied by the user's settings.", server.Name(), safetext.Cut(name, 200))
	}
	if tool != nil {
		return tool, nil
	}
	// The server may have gained the tool since it was cached, unless this is only a slip.
	if known == nil || !server.Confirmed() && safetext.Nearest(name, toolNames(known)) == "" {
		caller = r.complete(caller)
		if _, err := caller.Client.Open(ctx, server, caller.Peer); err != nil {
			return nil, err
		}
	}
	r.Pool.Settle(ctx)
	if tool = server.Catalog().Tool(name); tool == nil {
		return nil, r.unknown(server.Name() + "/" + name)
	}
	return tool, nil
}

// Tools returns the tools of one server that policy allows, and starts it if none are cached.
func (r *Road) Tools(ctx context.Context, caller Caller, name string) ([]*catalog.Tool, error) {
	server := r.Pool.Server(name)
	if server == nil {
		return nil, UnknownServer(name, r.ServerNames())
	}
	known, err := r.complete(caller).Client.Catalog(ctx, server)
	if err != nil {
		return nil, err
	}
	return Allowed(r.Config, known).Tools, nil
}

// ServerNames returns the names of the enabled servers.
func (r *Road) ServerNames() []string {
	var names []string
	for _, s := range r.Pool.Servers() {
		names = append(names, s.Name())
	}
	return names
}

// UnknownServer is the refusal of a name that is no server's.
func UnknownServer(name string, servers []string) *Refusal {
	text := fmt.Sprintf("There is no server %q.", safetext.Cut(name, 200))
	if len(servers) > 0 {
		text += " Nearest: " + strings.Join(safetext.Closest(name, servers, 8), ", ")
	}
	return &Refusal{Outcome: store.OutcomeInvalid, Unknown: true, Text: text}
}

func (r *Road) split(id string) (*upstream.Server, string) {
	if server, name, ok := catalog.SplitID(id); ok && r.Pool.Server(server) != nil {
		return r.Pool.Server(server), name
	}
	var found *upstream.Server
	var name string
	for _, s := range r.Pool.Servers() {
		for _, prefix := range []string{s.Name() + "__", s.Name() + ".", ""} {
			rest, ok := strings.CutPrefix(id, prefix)
			if known := s.Catalog(); ok && known != nil && known.Tool(rest) != nil {
				if found != nil {
					return nil, ""
				}
				found, name = s, rest
			}
		}
	}
	return found, name
}

func (r *Road) unknown(id string) *Refusal {
	var ids []string
	for _, s := range r.Pool.Servers() {
		if known := s.Catalog(); known != nil {
			for _, tool := range Allowed(r.Config, known).Tools {
				ids = append(ids, tool.ID())
			}
		}
	}
	if server, _, ok := catalog.SplitID(id); ok && len(ids) == 0 && r.Pool.Server(server) == nil {
		return UnknownServer(server, r.ServerNames())
	}
	return UnknownTool(id, ids)
}

// UnknownTool is the refusal of a name that is no tool's, with the nearest that are.
func UnknownTool(name string, known []string) *Refusal {
	text := fmt.Sprintf("There is no tool %q.", safetext.Cut(name, 200))
	if len(known) > 0 {
		text += " Nearest: " + safetext.Line(strings.Join(safetext.Closest(name, known, 5), ", "))
	}
	return &Refusal{Outcome: store.OutcomeInvalid, Unknown: true, Text: text}
}

func toolNames(c *catalog.Catalog) []string {
	names := make([]string, len(c.Tools))
	for i, tool := range c.Tools {
		names[i] = tool.Name
	}
	return names
}
