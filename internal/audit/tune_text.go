package audit

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"scrimp/internal/safetext"
	"scrimp/internal/table"
)

// WriteText writes the proposals for a terminal.
func (t *Tuning) WriteText(w io.Writer) error {
	var out strings.Builder
	title := safetext.Line(t.Title)
	if len(t.Proposals) == 0 {
		fmt.Fprintf(&out, "%s: too little use to tune. A server needs %d sessions, and some of them calls.\n", title, LeastSessions)
	} else {
		rows := table.New("server", "now", "proposed", ">gain", "evidence")
		for _, p := range t.Proposals {
			tier := string(p.Load)
			if len(p.EagerTools) > 0 {
				tier += ", eager: " + few(p.EagerTools, 2)
			}
			rows.Add(p.Server, cmp.Or(p.Now, "-"), tier, p.Gain, p.Evidence)
		}
		together := "save about " + safetext.Number(t.Gain)
		if t.Gain < 0 {
			together = "cost about " + safetext.Number(-t.Gain) + " more"
		}
		fmt.Fprintf(&out, "%s: tiers from use, with the gain in estimated tokens a session\n\n%s\n  Together they %s tokens a session, counting searches and scrimp's own tools.\n", title, rows, together)
	}
	skipped := table.New()
	for _, s := range t.Skipped {
		skipped.Add(s.Name, s.Why)
	}
	if text := skipped.String(); text != "" {
		out.WriteString("\n" + text)
	}
	_, err := fmt.Fprintln(w, out.String())
	return err
}
