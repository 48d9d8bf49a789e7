package slim

import (
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/safetext"
	"scrimp/internal/slim/prose"
)

// maxBriefed is how much of a description a hit is drawn from, in characters.
const maxBriefed = 16_000

// Hit returns a search hit: the signature, and under it, indented, what the
// tool does and the harm that it can do. A non-empty override is the user's
// own text in place of that. There is no line feed at the end.
func Hit(t *catalog.Tool, override string) string {
	line, whole := signature(t)
	lines := []string{line}
	text := override
	if text == "" {
		text = prose.Tool{Name: t.Name}.Brief(safetext.Cut(t.Description, maxBriefed))
	}
	if text = safetext.Line(text); text != "" {
		lines = append(lines, text)
	}
	if !whole {
		lines = append(lines, `For what `+elided+` leaves out, search with detail "full".`)
	}
	return strings.Join(lines, "\n  ")
}
