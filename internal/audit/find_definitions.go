package audit

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"scrimp/internal/config"
	"scrimp/internal/safetext"
	"scrimp/internal/slim"
	"scrimp/internal/surface"
	"scrimp/internal/wrap"
)

// Trimming a server is worth a finding when it saves this many tokens, and this part of them.
const (
	leastTrimTokens = 50
	leastTrimShare  = 0.05
)

// shrinkage is what one change would take off a tool, or off a family of tools.
type shrinkage struct {
	server string
	tools  []string
	tokens int     // off the definitions
	saves  float64 // off a session, where the client may not load them
}

func (c *Client) findSlim() {
	servers := c.measured()
	trims, merges := make([][]shrinkage, len(servers)), make([][]shrinkage, len(servers))
	var work sync.WaitGroup
	for i, s := range servers {
		work.Go(func() { trims[i], merges[i] = c.trims(s), c.merges(s) })
	}
	work.Wait()

	if f, all := sum(KindBloat, trims); all.saves > 0 {
		f.Summary = fmt.Sprintf("Descriptions on %s could be %s shorter. The wordiest: %s.",
			safetext.Count(len(f.Servers), "server"), safetext.Count(all.tokens, "token"), few(f.Tools[:min(len(f.Tools), 3)], 3))
		f.Fix = capital(c.setting(`"trim": true`, f.Servers...)) + "."
		if c.Style == wrap.InPlace && !c.Installed {
			f.Fix = "`scrimp install --client " + c.Name + "` trims them."
		}
		f.Fix += preview
		c.report(all.saves, f)
	}
	if f, all := sum(KindCRUD, merges); all.saves > 0 {
		f.Summary = fmt.Sprintf("%d tools come in families (create, get, update and the like) and could merge into %d, with %s less. The heaviest family: %s.",
			len(f.Tools), len(slices.Concat(merges...)), safetext.Count(all.tokens, "token"), few(all.tools, 2))
		f.Fix = capital(c.setting(`"merge": "safe"`, f.Servers...)) + "." + preview
		c.report(all.saves, f)
	}
}

const preview = " `scrimp slim` shows the change."

// sum makes one finding of all servers' shrinkages, with the tools and the servers
// that shrink most first. The total that it also returns has the largest one's tools.
func sum(kind Kind, byServer [][]shrinkage) (Finding, shrinkage) {
	f, total := Finding{Kind: kind}, shrinkage{}
	shrinks := map[string]int{}
	for i, one := range slices.SortedStableFunc(slices.Values(slices.Concat(byServer...)), func(a, b shrinkage) int { return b.tokens - a.tokens }) {
		if shrinks[one.server] == 0 {
			f.Servers = append(f.Servers, one.server)
		}
		if shrinks[one.server] += one.tokens; i == 0 {
			total.tools = one.tools
		}
		f.Tools, total.tokens, total.saves = append(f.Tools, one.tools...), total.tokens+one.tokens, total.saves+one.saves
	}
	slices.SortStableFunc(f.Servers, func(a, b string) int { return shrinks[b] - shrinks[a] })
	return f, total
}

// slimmed returns what scrimp would list for a server's tools with those two
// settings. It goes by way of the surface, whose cache makes a second audit quick.
func (c *Client) slimmed(s *Server, trim bool, merge config.MergeMode) []surface.Listed {
	server, entry := *s, *s.config
	server.config, entry.Trim, entry.Merge, entry.Descriptions = &entry, trim, merge, nil
	shown := c.surface([]*Server{&server}, s.Name)
	var tools []surface.Listed
	for _, t := range shown.Server(s.Name).Listed {
		listed, _ := shown.Lookup(t.Name)
		tools = append(tools, listed)
	}
	return tools
}

func (c *Client) trims(s *Server) []shrinkage {
	if s.config.Trim {
		return nil
	}
	var all []shrinkage
	total := 0
	for _, short := range c.slimmed(s, true, "") {
		t := s.catalog.Tool(short.Tool.Name)
		if less := c.counter.convert(o200k(t)-o200k(short.Tool), 0); less > 0 && s.placements[t] != hidden {
			all, total = append(all, shrinkage{s.Name, []string{t.ID()}, less, float64(less) * c.loaded(s, t)}), total+less
		}
	}
	if total < leastTrimTokens || float64(total) < leastTrimShare*float64(s.Tokens) {
		return nil
	}
	return all
}

func (c *Client) merges(s *Server) []shrinkage {
	if cmp.Or(s.config.Merge, config.MergeOff) != config.MergeOff {
		return nil
	}
	var all []shrinkage
	for _, shown := range c.slimmed(s, false, config.MergeSafe) {
		if !shown.Merged {
			continue
		}
		merged := shown.Tool
		family := shrinkage{server: s.Name, tokens: -c.counter.tool(merged)}
		how := hidden
		for _, action := range slim.Actions(merged) {
			t := s.catalog.Tool(action.Tool)
			family.tools, family.tokens, how = append(family.tools, t.ID()), family.tokens+c.counter.tool(t), s.placements[t]
			family.saves += float64(c.standing(t, how))
		}
		if family.saves -= float64(c.standing(merged, how)); family.tokens > 0 && how != hidden {
			all = append(all, family)
		}
	}
	return all
}
