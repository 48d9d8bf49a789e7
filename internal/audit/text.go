package audit

import (
	"fmt"
	"io"
	"math"
	"strings"

	"scrimp/internal/safetext"
	"scrimp/internal/table"
	"scrimp/internal/wrap"
)

// How much of each list the text shows. The JSON has more.
const (
	shownTools    = 5
	briefFindings = 3
	barWidth      = 20
	causeLength   = 400
)

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var out strings.Builder
	for _, c := range r.Clients {
		r.writeServers(&out, c)
		if c.Total.Tools > 0 {
			r.writeWeight(&out, c)
			c.writePays(&out)
			writeFindings(&out, c.Findings)
		}
		out.WriteString("\n")
	}
	if len(r.Clients) == 0 {
		out.WriteString("No MCP client with servers was found. scrimp looked in:\n")
		for _, path := range r.Looked {
			fmt.Fprintf(&out, "  %s\n", path)
		}
		out.WriteString("\nName a file with --config, or run `scrimp demo` to see an audit of bundled servers.\n")
	}
	if len(r.Clients) > 1 {
		fmt.Fprintf(&out, "All clients: %s, %s tokens%s, counting once a server that they share.\n",
			safetext.Count(r.Total.Tools, "tool"), safetext.Number(r.Total.Tokens), partial(r.Total))
	}
	for _, note := range r.notes() {
		out.WriteString(note + "\n")
	}
	_, err := io.WriteString(w, safetext.Terminal(out.String()))
	return err
}

// WriteBrief writes the servers, what they cost with and without scrimp, and the first findings.
func (r *Report) WriteBrief(w io.Writer) error {
	var out strings.Builder
	for _, c := range r.Clients {
		r.writeServers(&out, c)
		c.writePays(&out)
		writeFindings(&out, c.Findings[:min(len(c.Findings), briefFindings)])
	}
	_, err := io.WriteString(w, safetext.Terminal(out.String()))
	return err
}

// unit says what the numbers are.
func (r *Report) unit() string {
	if r.Estimated {
		return "estimated tokens (" + r.Tokenizer + ")"
	}
	return r.Tokenizer + " tokens"
}

func (r *Report) writeServers(out *strings.Builder, c *Client) {
	fmt.Fprintf(out, "%s: %s, in a window of %s\n\n", safetext.Line(c.Title), r.unit(), safetext.Number(r.ContextWindow))
	rows := table.New("server", ">tools", ">tokens", ">instructions", ">window", "")
	for _, s := range c.measured() {
		bar := strings.Repeat("█", int(math.Ceil(barWidth*float64(s.Tokens)/float64(max(c.Servers[0].Tokens, 1)))))
		rows.Add(s.Name, s.Tools, s.Tokens, s.Instructions, percent(s.Share), bar)
	}
	window := float64(r.ContextWindow)
	rows.Add("total"+partial(c.Total), c.Total.Tools, c.Total.Tokens, c.Total.Instructions, percent(float64(c.Total.Upfront())/window))
	rows.Add("left", "", c.Left, "", percent(float64(c.Left)/window))
	out.WriteString(rows.String())

	missing := table.New()
	for _, problem := range c.Problems {
		missing.Add("(a file)", "cannot be read: "+problem)
	}
	for _, s := range c.Servers {
		if s.Status != Measured {
			missing.Add(s.Name, string(s.Status)+": "+safetext.Cut(strings.TrimPrefix(s.Error, s.Name+": "), causeLength))
		}
	}
	for _, off := range c.Off {
		missing.Add(off.Name, "off: "+off.Why)
	}
	if text := missing.String(); text != "" {
		out.WriteString("\n" + text)
	}
}

func (r *Report) writeWeight(out *strings.Builder, c *Client) {
	out.WriteString("\n")
	for _, sentence := range r.weight(c) {
		out.WriteString("  " + safetext.Line(sentence) + "\n")
	}
	rows := table.New("heaviest tools", ">tokens")
	for _, t := range c.HeaviestTools[:min(len(c.HeaviestTools), shownTools)] {
		rows.Add(t.Server+"/"+t.Name, t.Tokens)
	}
	out.WriteString("\n" + rows.String())
}

// weight says in sentences how heavy a client's definitions are.
func (r *Report) weight(c *Client) []string {
	var sentences []string
	if names, share := c.Heaviest(); len(c.measured()) > 2 {
		sentences = append(sentences, fmt.Sprintf("The three heaviest, %s, are %.0f%% of the definitions.", few(names, 3), 100*share))
	}
	verb := "stay under"
	if c.OverThreshold {
		verb = "pass"
	}
	sentences = append(sentences, fmt.Sprintf("The definitions %s the 10%% threshold (%s), above which deferring pays.", verb, safetext.Number(c.settings.DeferThreshold())))
	if r.Tokenizer == O200k {
		sentences = append(sentences, fmt.Sprintf("An estimate for Claude: %s tokens up to 4.6, and %s from 4.7.",
			safetext.Number(claude46Line.of(c.Total.Tokens, c.Total.Tools)), safetext.Number(claudeLine.of(c.Total.Tokens, c.Total.Tools))))
	}
	return sentences
}

// price is one way to run the same servers.
type price struct {
	Label  string
	Tokens int
	Note   string
}

// prices lists what a client pays, and would with scrimp.
func (c *Client) prices() []price {
	now := price{"Pays now", c.Pays, c.Deferral}
	if c.Defers {
		now.Note = "an estimate, as it defers tools itself: " + c.Deferral
	} else if c.client != nil {
		now.Note = "it does not defer: " + c.Deferral
	}
	prices := []price{now}
	if c.Installed {
		prices = []price{{"Without scrimp", c.WithoutScrimp, now.Note}, {"Pays now", c.Pays, "through scrimp, " + change(c.WithoutScrimp, c.Pays)}}
	} else if c.Style == wrap.InPlace {
		prices = append(prices, price{"With scrimp in place", c.WithScrimp, change(c.Pays, c.WithScrimp) + "; the gain is in capped results"})
	}
	if !c.Installed || c.WithGateway < c.Pays {
		prices = append(prices, price{"With scrimp's gateway", c.WithGateway, change(c.Pays, c.WithGateway) + ", before any search"})
	}
	return prices
}

func (c *Client) writePays(out *strings.Builder) {
	rows := table.New("", ">", "")
	for _, p := range c.prices() {
		rows.Add(p.Label, p.Tokens, p.Note)
	}
	out.WriteString("\n" + rows.String())
}

func writeFindings(out *strings.Builder, findings []*Finding) {
	if len(findings) == 0 {
		return
	}
	rows := table.New(">saves", "findings, in tokens a session; they overlap, so do not add them up")
	for _, f := range findings {
		rows.AddWrapped(f.Saves, f.Summary)
		rows.AddWrapped("", "Fix: "+f.Fix)
	}
	out.WriteString("\n" + rows.String())
}

// notes says where the figures came from.
func (r *Report) notes() []string {
	var notes []string
	if e := r.Evidence; e.Recorded+e.Transcripts > 0 {
		notes = append(notes, fmt.Sprintf("Use is from %s in scrimp's record and %s in Claude Code's transcripts.", safetext.Count(e.Recorded, "session"), safetext.Number(e.Transcripts)))
	}
	if r.Cached > 0 {
		notes = append(notes, fmt.Sprintf("The tools of %s came from the cache; --refresh asks again.", safetext.Count(r.Cached, "server")))
	}
	for _, warning := range r.Warnings {
		notes = append(notes, safetext.Line(warning))
	}
	return notes
}

func partial(t Total) string {
	if t.Partial {
		return " (partial)"
	}
	return ""
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func change(before, after int) string {
	if after >= before {
		return safetext.Number(after-before) + " more"
	}
	return percent(float64(before-after)/float64(before)) + " less"
}
