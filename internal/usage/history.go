// Package usage says how servers were really used, and what scrimp has saved.
//
// It draws on scrimp's record and on Claude Code's transcripts. Neither
// leaves the machine, and of both it keeps only names and counts.
package usage

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"scrimp/internal/clients"
	"scrimp/internal/store"
)

// Window is how far back the record is read. Claude Code keeps transcripts as long.
const Window = 30 * 24 * time.Hour

// shell is the record's name for the client of "scrimp call" and "scrimp run".
const shell = "shell"

// Record is the part of a store that is read here.
type Record interface {
	Uses(ctx context.Context, since time.Time, visit func(store.Use) error) error
}

// History is past sessions. The zero value has none.
type History struct {
	recorded    map[store.Session]*clients.Transcript
	transcripts []*clients.Transcript

	searches, searchTokens int
}

// AddRecord adds the sessions of scrimp's record, with their results over large tokens.
func (h *History) AddRecord(ctx context.Context, record Record, large int) error {
	h.recorded = map[store.Session]*clients.Transcript{}
	return record.Uses(ctx, time.Now().Add(-Window), func(u store.Use) error {
		if u.Kind == store.KindSearch {
			h.searches, h.searchTokens = h.searches+1, h.searchTokens+u.Sent
		}
		isCall := u.Kind == store.KindCall && u.Outcome != store.OutcomeInvalid && u.Outcome != store.OutcomeDenied
		if u.Server == "" || !isCall && u.Kind != store.KindList {
			return nil
		}
		s := h.recorded[u.Session]
		if s == nil {
			s = &clients.Transcript{ID: u.Session.ID}
			h.recorded[u.Session] = s
		}
		if !slices.Contains(s.Offered, u.Server) {
			s.Offered = append(s.Offered, u.Server)
		}
		if !isCall {
			return nil
		}
		i := slices.IndexFunc(s.Calls, func(c clients.ToolCalls) bool { return c.Server == u.Server && c.Tool == u.Tool })
		if i < 0 {
			i, s.Calls = len(s.Calls), append(s.Calls, clients.ToolCalls{Server: u.Server, Tool: u.Tool})
		}
		s.Calls[i].Count++
		if u.Produced > large && u.Route != store.RouteScript {
			s.Large = append(s.Large, clients.LargeResult{Server: u.Server, Tool: u.Tool, Produced: u.Produced, Sent: u.Sent})
		}
		return nil
	})
}

// AddTranscripts adds sessions of Claude Code.
func (h *History) AddTranscripts(transcripts []*clients.Transcript) { h.transcripts = transcripts }

// Sources returns how many sessions came from the record and from transcripts.
func (h *History) Sources() (recorded, transcripts int) { return len(h.recorded), len(h.transcripts) }

// SearchTokens returns the mean size of a search's reply, or zero when there was none.
func (h *History) SearchTokens() int { return h.searchTokens / max(h.searches, 1) }

// Server names a server whose use is wanted.
type Server struct {
	Name    string
	Project string // the only folder in which it is offered, or empty
}

// Use is one server's use.
type Use struct {
	// Sessions are those in which the server was there to be called.
	Sessions int `json:"sessions"`
	Calls    int `json:"calls"`
	// ShellCalls were made with "scrimp call" or "scrimp run", outside those sessions.
	ShellCalls int `json:"shellCalls,omitzero"`

	// NeedsTools says that some of those sessions were of a client with no shell.
	NeedsTools bool `json:"-"`
	// Tools is keyed by clients.LegalName of a tool's name.
	Tools map[string]ToolUse    `json:"-"`
	Large []clients.LargeResult `json:"-"`
}

// ToolUse counts a tool's calls, and the sessions that had one.
type ToolUse struct{ Calls, Sessions int }

// Tool returns the use of one tool.
func (u *Use) Tool(name string) ToolUse { return u.Tools[clients.LegalName(name)] }

// PerSession spreads a count over the sessions.
func (u *Use) PerSession(n int) float64 { return float64(n) / float64(max(u.Sessions, 1)) }

// Of returns each server's use in one client's sessions, or in all when the client is nil.
func (h *History) Of(client *clients.Client, servers []Server) []*Use {
	transcripts := h.transcripts
	// Claude Code's sessions say nothing of servers that it does not have.
	if client != nil && client.Name != "claude-code" || client == nil && !slices.ContainsFunc(servers, h.inTranscripts) {
		transcripts = nil
	}
	var noShell []string
	for _, c := range clients.All() {
		if c.NoShell {
			noShell = append(noShell, c.InfoNames...)
		}
	}
	uses := make([]*Use, len(servers))
	for i, server := range servers {
		use := &Use{Tools: map[string]ToolUse{}}
		counted := map[string]bool{} // a session through scrimp is in its transcript too
		for key, s := range h.recorded {
			switch {
			case !slices.Contains(s.Offered, server.Name):
			case key.Client == shell:
				use.ShellCalls += callsOf(s, server.Name)
			case client == nil || slices.Contains(client.InfoNames, key.Client):
				counted[s.ID], use.NeedsTools = true, use.NeedsTools || slices.Contains(noShell, key.Client)
				use.add(s, server.Name, "")
			}
		}
		name, spill := inTranscript(server.Name)
		for _, s := range transcripts {
			if !counted[s.ID] && (names(s, name) || s.Offered == nil && within(s.Dir, server.Project)) {
				use.add(s, name, spill)
			}
		}
		uses[i] = use
	}
	return uses
}

// inTranscript returns a server's name as transcripts have it. They split
// mcp__SERVER__TOOL at the first two underscores, so the rest of a name that
// holds such a pair spills over to the start of each tool's.
func inTranscript(server string) (name, spill string) {
	name, spill, _ = strings.Cut(clients.LegalName(server)+"__", "__")
	return name, spill
}

func (u *Use) add(s *clients.Transcript, server, spill string) {
	u.Sessions++
	for _, c := range s.Calls {
		if name, ok := strings.CutPrefix(c.Tool, spill); ok && c.Server == server {
			tool := u.Tool(name)
			u.Tools[clients.LegalName(name)] = ToolUse{tool.Calls + c.Count, tool.Sessions + 1}
			u.Calls += c.Count
		}
	}
	for _, result := range s.Large {
		if name, ok := strings.CutPrefix(result.Tool, spill); ok && result.Server == server {
			result.Tool = name
			u.Large = append(u.Large, result)
		}
	}
}

func (h *History) inTranscripts(server Server) bool {
	name, _ := inTranscript(server.Name)
	return slices.ContainsFunc(h.transcripts, func(s *clients.Transcript) bool { return names(s, name) })
}

func names(s *clients.Transcript, server string) bool {
	return slices.Contains(s.Offered, server) || callsOf(s, server) > 0
}

func callsOf(s *clients.Transcript, server string) (n int) {
	for _, c := range s.Calls {
		if c.Server == server {
			n += c.Count
		}
	}
	return n
}

func within(dir, project string) bool {
	relative, err := filepath.Rel(project, dir)
	return project == "" || err == nil && filepath.IsLocal(relative)
}
