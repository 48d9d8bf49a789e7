package slim

import (
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/safetext"
)

// Hit returns a search hit: the signature, and under it, indented, what the
// tool does. A non-empty override is the user's own text for that. There is no
// line feed at the end.
func Hit(t *catalog.Tool, override string) string {
	line, whole := signature(t)
	lines := []string{line}
	text := override
	if text == "" {
		text, _, _ = strings.Cut(strings.TrimSpace(t.Description), "\n")
		text = safetext.Cut(text, 200)
	}
	if text = safetext.Line(text); text != "" {
		lines = append(lines, text)
	}
	if !whole {
		lines = append(lines, `(`+elided+` is in detail: "full")`)
	}
	return strings.Join(lines, "\n  ")
}
