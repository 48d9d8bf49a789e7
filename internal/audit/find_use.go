package audit

import (
	"cmp"
	"fmt"
	"slices"

	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/safetext"
)

// In calls a session: a server at or under rareCalls belongs in the shell, and
// a tool over hotCalls should be listed.
const (
	rareCalls = 1
	hotCalls  = 6
)

// capOf returns the cap that scrimp puts on a server's results, or would.
func (c *Client) capOf(s *Server) int {
	cfg := *cmp.Or(s.front, c.settings)
	cfg.Servers = []*config.Server{s.config}
	return cmp.Or(cfg.Cap(s.Name), config.DefaultCap)
}

func (c *Client) findLargeResults(s *Server) {
	limit := c.capOf(s)
	f := Finding{Kind: KindLargeResults, Servers: []string{s.Name}}
	count, largest, over := 0, 0, 0
	for _, result := range s.Use.Large {
		// One that scrimp has capped already leaves nothing to do.
		if result.Produced <= limit || s.Via != "" && result.Sent <= limit {
			continue
		}
		count, largest, over = count+1, max(largest, result.Produced), over+max(result.Sent-limit, 0)
		if id := s.Name + "/" + result.Tool; !slices.Contains(f.Tools, id) {
			f.Tools = append(f.Tools, id)
		}
	}
	if count == 0 {
		return
	}
	f.Summary = fmt.Sprintf("%s of %s passed %s tokens in %s; the largest had about %s.", safetext.Count(count, "result"), few(f.Tools, 3),
		safetext.Number(limit), safetext.Count(s.Use.Sessions, "session"), safetext.Number(largest))
	switch {
	case s.Via != "":
		f.Fix = `Keep a cap on it: check "maxOutputTokens".`
	case c.client == nil:
		f.Fix = "`scrimp serve` caps each result, and keeps the rest to page or filter."
	default:
		f.Fix = "`scrimp install --client " + c.Name + "` caps each result, and keeps the rest to page or filter."
	}
	c.report(s.Use.PerSession(over), f)
}

func (s *Server) rare() bool { return s.Use.PerSession(s.Use.Calls) <= rareCalls }

func (c *Client) findRareUse(s *Server) {
	if s.Use.Sessions == 0 || !s.rare() || s.config.Load == config.LoadCLI || s.Tools == 0 {
		return
	}
	f := Finding{Kind: KindUnused, Servers: []string{s.Name}, Summary: s.Name + " was " + s.evidence() + ".", Fix: "Disable it until you need it."}
	saves := c.cost(s)
	if s.Use.Calls+s.Use.ShellCalls > 0 {
		if !c.hasShell() {
			return
		}
		f.Kind, f.Fix = KindShell, "Leave it to the shell: "+c.setting(s, `"load": "cli"`)+"."
		if name := program(s); name != "" {
			f.Fix = "Disable it, and let the model run `" + name + "`. Or " + c.setting(s, `"load": "cli"`) + "."
		} else {
			saves -= c.toolsCostAs(s, hidden)
		}
	} else if name := program(s); name != "" && c.hasShell() {
		f.Fix = "Disable it. When you need it, `" + name + "` does the job from the shell."
	}
	c.report(saves, f)
}

func (c *Client) hasShell() bool { return c.client == nil || !c.client.NoShell }

// evidence says how much a server was used.
func (s *Server) evidence() string {
	text := "called " + safetext.Count(s.Use.Calls, "time")
	if s.Use.Calls == 0 {
		text = "never used"
	}
	text += " in " + safetext.Count(s.Use.Sessions, "session")
	if s.Use.ShellCalls > 0 {
		text += ", with " + safetext.Count(s.Use.ShellCalls, "call") + " from the shell"
	}
	return text
}

func (s *Server) hotTools() []*catalog.Tool {
	return slices.DeleteFunc(slices.Clone(s.catalog.Tools), func(t *catalog.Tool) bool {
		return s.Use.PerSession(s.Use.Tool(t.Name).Calls) <= hotCalls
	})
}

func (c *Client) findHotTools(s *Server) {
	for _, t := range s.hotTools() {
		if s.eager(t) || s.pinned(t) || s.alwaysLoad() {
			continue
		}
		f := Finding{Kind: KindEager, Servers: []string{s.Name}, Tools: []string{t.ID()},
			Summary: fmt.Sprintf("%s is called %.1f times a session. If it is deferred, each session must look it up first.", t.ID(), s.Use.PerSession(s.Use.Tool(t.Name).Calls)),
			Fix:     "Make it eager: " + c.setting(s, fmt.Sprintf(`"eagerTools": [%q]`, t.Name)) + "."}
		c.report(c.toolCost(s, t, s.placements[t])-c.toolCost(s, t, listed), f)
	}
}
