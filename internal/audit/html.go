package audit

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"scrimp/internal/safetext"
)

//go:embed report.css
var reportCSS string

// The treemap's size at full width, in CSS pixels. It decides which tiles have room for a label.
const (
	mapWidth, mapHeight = 1040, 440
	mapHeading          = 22
	labelWidth          = 56
	labelHeight         = 20
)

// page writes HTML. It is not an html/template, whose use of reflection would
// make the linker keep every exported method of the program.
type page struct {
	strings.Builder
	paths *regexp.Regexp
}

// add is Printf in which every string argument is escaped, and has each
// absolute path cut down to its file's name.
func (p *page) add(format string, args ...any) {
	for i, arg := range args {
		switch v := arg.(type) {
		case string:
			args[i] = html.EscapeString(p.shareable(v))
		case tokenCount:
			args[i] = safetext.Number(int(v))
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// tokenCount is a number that add writes with separators, for %s.
type tokenCount int

func (p *page) shareable(text string) string {
	return safetext.Line(p.paths.ReplaceAllString(text, "$1…/"))
}

// WriteHTML writes the report as one page that has no script and loads
// nothing. It is meant to be shared, so it leaves out folders, and why a server failed.
func (r *Report) WriteHTML(w io.Writer, home string) error {
	// The home folder may hold spaces, which end any other path.
	root := `/|[A-Za-z]:\\|\.\./`
	if filepath.Dir(home) != home {
		root = regexp.QuoteMeta(home) + `[/\\]?|` + root
	}
	p := &page{paths: regexp.MustCompile(`(^|[\s("=])(?:` + root + `)(?:[^\s]*[/\\])?`)}
	p.WriteString(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>What my MCP tools cost</title>
<style>` + reportCSS + `</style>
<header><h1>What my MCP tools cost</h1><label><input type="checkbox" id="flip"> Swap light and dark</label></header>
<main>
`)
	for i, c := range r.Clients {
		p.client(r, c, fmt.Sprint("c", i))
	}
	if len(r.Clients) == 0 {
		p.add(`<p>No MCP client with servers was found.</p>`)
	}
	p.add(`</main><footer>Made by <code>scrimp audit</code>, in %s.</footer></html>`, r.unit())
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) client(r *Report, c *Client, id string) {
	p.add(`<section aria-labelledby="%s"><h2 id="%s">%s</h2>`, id, id, c.Title)
	p.add(`<p class="lead"><strong>%s tokens%s</strong> for %s on %s: with instructions, <strong>%s</strong> of a window of %s.</p>`,
		tokenCount(c.Total.Tokens), partial(c.Total), safetext.Count(c.Total.Tools, "tool"), safetext.Count(len(c.measured()), "server"),
		percent(float64(c.Total.Upfront())/float64(r.ContextWindow)), tokenCount(r.ContextWindow))
	if c.Total.Tools > 0 {
		p.window(r, c)
		p.treemap(c, id)
		p.add(`<p class="quiet">%s</p>`, strings.Join(r.weight(c), " "))
		p.findings(c.Findings)
	}
	p.servers(c, id)
	p.add(`</section>`)
}

func (p *page) window(r *Report, c *Client) {
	p.add(`<h3>The window before the first message</h3><div class="window">`)
	prices := c.prices()
	if c.Defers {
		prices = append([]price{{"Nothing deferred", c.Total.Upfront(), "every definition and all instructions"}}, prices...)
	}
	for _, price := range prices {
		share := float64(price.Tokens) / float64(r.ContextWindow)
		p.add(`<b>%s</b><div class="bar" role="img" aria-label="%s of the window"><i style="width:%.2f%%"></i></div><b class="number">%s</b><small>%s</small>`,
			price.Label, percent(share), 100*min(share, 1), tokenCount(price.Tokens), price.Note)
	}
	p.add(`</div>`)
}

func (p *page) treemap(c *Client, id string) {
	var weights []int
	for _, s := range c.Servers {
		if s.Tokens > 0 { // the heaviest come first, so places stay the same
			weights = append(weights, s.Tokens)
		}
	}
	whole := box{0, 0, mapWidth, mapHeight}
	p.add(`<h3>Where the tokens go</h3><nav class="map" aria-label="Servers by size">`)
	for i, at := range squarify(weights, whole) {
		s := c.Servers[i]
		label := fmt.Sprintf("%s: %s, %s tokens", s.Name, safetext.Count(s.Tools, "tool"), safetext.Number(s.Tokens))
		p.add(`<a href="#%s-%d" style="%s;--hue:%d" aria-label="%s" title="%s"><b>%s <span>%s</span></b><div aria-hidden="true">`,
			id, i, at.style(whole), (210+i*137)%360, label, label, s.Name, tokenCount(s.Tokens))
		var sizes []int
		for _, t := range s.ToolTokens {
			sizes = append(sizes, max(t.Tokens, 1))
		}
		inside := box{0, 0, at.w, max(at.h-mapHeading, 1)}
		for j, tile := range squarify(sizes, inside) {
			t, name := s.ToolTokens[j], ""
			if tile.w >= labelWidth && tile.h >= labelHeight {
				name = t.Name
			}
			p.add(`<i style="%s" title="%s: %s tokens">%s</i>`, tile.style(inside), t.Name, tokenCount(t.Tokens), name)
		}
		p.add(`</div></a>`)
	}
	p.add(`</nav>`)
}

// style places a box within another, in percentages.
func (b box) style(within box) string {
	return fmt.Sprintf("left:%.2f%%;top:%.2f%%;width:%.2f%%;height:%.2f%%", 100*b.x/within.w, 100*b.y/within.h, 100*b.w/within.w, 100*b.h/within.h)
}

func (p *page) findings(findings []*Finding) {
	if len(findings) == 0 {
		return
	}
	p.add(`<h3>Findings</h3><p class="quiet">In tokens saved a session. They overlap, so do not add them up.</p><ol class="findings">`)
	for _, f := range findings {
		p.add(`<li><b class="number">%s</b><div><p>%s</p><p class="quiet">`, tokenCount(f.Saves), f.Summary)
		for i, part := range strings.Split(f.Fix, "`") {
			p.add([]string{`%s`, `<code>%s</code>`}[i%2], part)
		}
		p.add(`</p></div></li>`)
	}
	p.add(`</ol>`)
}

func (p *page) servers(c *Client, id string) {
	p.add(`<h3>Servers</h3>`)
	for i, s := range c.Servers {
		if s.Status != Measured {
			p.add(`<p class="row"><b>%s</b><span>%s</span></p>`, s.Name, string(s.Status))
			continue
		}
		p.add(`<details><summary class="row"><b>%s</b><span>%s</span><span>%s tokens</span><span>%s of the window</span></summary>`,
			s.Name, safetext.Count(s.Tools, "tool"), tokenCount(s.Tokens), percent(s.Share))
		p.add(`<table id="%s-%d"><tr><th scope="col">Tool<th scope="col">Tokens`, id, i)
		for _, t := range s.ToolTokens {
			p.add(`<tr><td>%s<td>%s`, t.Name, tokenCount(t.Tokens))
		}
		p.add(`<tr class="quiet"><td>Its instructions<td>%s</table></details>`, tokenCount(s.Instructions))
	}
	if len(c.Problems) > 0 {
		p.add(`<p class="row"><b>%s</b><span>cannot be read</span></p>`, safetext.Count(len(c.Problems), "file"))
	}
}
