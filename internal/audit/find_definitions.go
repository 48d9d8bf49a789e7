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

	if f, all := c.sum(KindBloat, trims); all.saves > 0 {
		f.Summary = fmt.Sprintf("The text of %s could be %s tokens shorter, most of all in %s.",
			safetext.Count(len(f.Tools), "tool"), safetext.Number(all.tokens), few(f.Tools[:min(len(f.Tools), 3)], 3))
		f.Fix = `Set "trim": true for ` + few(f.Servers, 3) + "; `scrimp slim` shows the change."
		if c.Style == wrap.InPlace && !c.Installed {
			f.Fix = "`scrimp install --client " + c.Name + "` trims them; `scrimp slim` shows the change."
		}
		c.report(all.saves, f)
	}
	if f, all := c.sum(KindCRUD, merges); all.saves > 0 {
		f.Summary = fmt.Sprintf("%s in families of create, read, update, delete and the like could merge into %s, %s tokens smaller. The largest family is %s.",
			safetext.Count(len(f.Tools), "tool"), safetext.Number(len(slices.Concat(merges...))), safetext.Number(all.tokens), few(all.tools, 3))
		f.Fix = `Behind scrimp's gateway, set "merge": "safe" for ` + few(f.Servers, 3) + "; `scrimp slim` shows the change."
		c.report(all.saves, f)
	}
}

// sum makes one finding of all servers' shrinkages, the largest first. The
// total that it also returns has the tools of the largest.
func (c *Client) sum(kind Kind, byServer [][]shrinkage) (Finding, shrinkage) {
	f, total := Finding{Kind: kind}, shrinkage{}
	for i, one := range slices.SortedStableFunc(slices.Values(slices.Concat(byServer...)), func(a, b shrinkage) int { return b.tokens - a.tokens }) {
		if !slices.Contains(f.Servers, one.server) {
			f.Servers = append(f.Servers, one.server)
		}
		if i == 0 {
			total.tools = one.tools
		}
		f.Tools, total.tokens, total.saves = append(f.Tools, one.tools...), total.tokens+one.tokens, total.saves+one.saves
	}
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

func (c *Client) findDuplicates() {
	// Of two alike, the one that is used more stays, and else the larger.
	servers := slices.SortedStableFunc(slices.Values(c.measured()), func(a, b *Server) int { return b.Use.Calls - a.Use.Calls })
	type pair struct{ copy, original *Server }
	var pairs []pair
	byPair := map[pair][]twin{}
	for _, t := range twins(servers) {
		p := pair{t.copy.server, t.original.server}
		if byPair[p] = append(byPair[p], t); len(byPair[p]) == 1 {
			pairs = append(pairs, p)
		}
	}
	for _, p := range pairs {
		f := Finding{Kind: KindDuplicateTools, Servers: slices.Compact([]string{p.copy.Name, p.original.Name})}
		var saves float64
		var examples []string
		for _, t := range byPair[p] {
			saves += float64(c.standing(t.copy.tool, p.copy.placements[t.copy.tool]))
			f.Tools, examples = append(f.Tools, t.copy.tool.ID()), append(examples, t.copy.tool.ID()+" repeats "+t.original.tool.ID())
		}
		f.Summary, f.Fix = few(examples, 2)+".", "Disable one of each pair: in the client, or with \"deny\" in scrimp's config."
		if p.copy != p.original && 2*len(f.Tools) > p.copy.Tools {
			f.Kind, f.Fix = KindDuplicateServers, "Keep one of the two servers, or disable the tools that repeat."
			f.Summary = fmt.Sprintf("%s is nearly a copy of %s: %d of its %s are there too.", p.copy.Name, p.original.Name, len(f.Tools), safetext.Count(p.copy.Tools, "tool"))
		} else if !slices.ContainsFunc(byPair[p], func(t twin) bool { return len(t.copy.description) >= leastWords }) {
			continue // different products have a few plain tools in common
		}
		if saves > 0 {
			c.report(saves, f)
		}
	}
}
