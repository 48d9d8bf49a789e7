package eval

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"scrimp/internal/safetext"
)

// WriteText writes the report for a terminal, with each list cut to show entries.
func (r *Report) WriteText(w io.Writer, show int) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	method := "keywords"
	if r.MeaningOnly {
		method = safetext.Line(r.Model)
	} else if r.Model != "" {
		method = "keywords and " + safetext.Line(r.Model)
	}
	fmt.Fprintf(out, "%s, searched by %s. In brackets: 95%% confidence intervals.\n\n", safetext.Count(r.Tools, "tool"), method)
	fmt.Fprintln(out, "kind\tqueries\thit@1\thit@5\trecall@5\tnDCG@5\ttokens a reply")
	for _, s := range append(r.Kinds[:len(r.Kinds):len(r.Kinds)], r.Overall) {
		fmt.Fprintf(out, "%s\t%d", cmp.Or(safetext.Line(s.Kind), "all"), s.Queries)
		for _, e := range []Estimate{s.Hit1, s.Hit5, s.Recall, s.NDCG} {
			fmt.Fprintf(out, "\t%.3f [%.2f, %.2f]", e.Value, e.Low, e.High)
		}
		fmt.Fprintf(out, "\t%.0f [%.0f, %.0f]\n", s.Tokens.Value, s.Tokens.Low, s.Tokens.High)
	}
	writeList(out, "Misses", r.Misses, show, func(m Miss) string {
		return fmt.Sprintf("%s: %s\n    wanted %s\n    got    %s", safetext.Line(m.ID), safetext.Cut(safetext.Line(m.Query.Query), 160),
			safetext.Line(strings.Join(m.Relevant, ", ")), cmp.Or(safetext.Line(strings.Join(m.Hits, ", ")), "nothing"))
	})
	writeList(out, "Confused pairs", r.Confusions, show, func(c Confusion) string {
		return fmt.Sprintf("%dx\twanted %s\tgot %s", c.Count, safetext.Line(c.Wanted), safetext.Line(c.Got))
	})
	writeList(out, "Labels that name no tool", r.UnknownLabels, show, func(u UnknownLabel) string {
		return safetext.Line(u.ID + ": " + u.Label)
	})
	if r.Skipped > 0 {
		fmt.Fprintf(out, "Queries not scored, for want of a known label: %d\n", r.Skipped)
	}
	return out.Flush()
}

func writeList[T any](w io.Writer, title string, entries []T, show int, line func(T) string) {
	if len(entries) > 0 {
		fmt.Fprintf(w, "\n%s (%d):\n", title, len(entries))
	}
	for i, entry := range entries {
		if i == show {
			fmt.Fprintf(w, "  and %d more: see --show or --json\n", len(entries)-show)
			break
		}
		fmt.Fprintf(w, "  %s\n", line(entry))
	}
}
