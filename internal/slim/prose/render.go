package prose

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
)

// backReferences start a sentence that leans on the one before.
var backReferences = wordSet("otherwise or but then however these those they it such else")

// keepContext brings back what a kept sentence cannot be read without: the
// heading above it, the start of its list item, and the sentence that it leans on.
func (b *block) keepContext() {
	if len(b.sentences) == 0 {
		return
	}
	if slices.ContainsFunc(b.children, (*block).stays) {
		b.sentences[len(b.sentences)-1].kept = true
	}
	for i := len(b.sentences) - 1; i > 0; i-- {
		s, before := b.sentences[i], b.sentences[i-1]
		if !s.kept {
			continue
		}
		if words := Words(s.text); len(words) > 0 && backReferences()[words[0]] && !before.spare {
			before.kept = true
		}
		if first := b.sentences[0]; first.text != "" && (b.marker != "" || labelOf(first.text) != "" && !first.spare) {
			first.kept = true
		}
	}
}

func (b *block) stays() bool {
	return slices.ContainsFunc(b.sentences, func(s *sentence) bool { return s.kept }) || slices.ContainsFunc(b.children, (*block).stays)
}

// render writes what stays of a block, a line for each list item.
func (b *block) render(indent string) []string {
	var kept, lines []string
	for _, s := range b.sentences {
		if s.kept && s.text != "" {
			kept = append(kept, s.text)
		}
	}
	children := slices.DeleteFunc(slices.Clone(b.children), func(c *block) bool { return !c.stays() })
	line := Join(kept)
	if b.marker != "" && line != "" {
		line, indent = indent+b.marker+" "+line, indent+" "
	} else if b.heading && len(children) > 0 && line != "" && !strings.HasSuffix(line, ":") {
		line += ":"
	}
	for _, child := range children {
		// Numbers with gaps between them would look like a fault.
		if child.marker != "" && len(children) < len(b.children) {
			child.marker = "-"
		}
		if len(children) == 1 && b.heading && len(child.children) == 0 && !strings.Contains(child.text, "\n") {
			child.marker = ""
			return []string{strings.TrimPrefix(line+" "+child.render("")[0], " ")}
		}
		lines = append(lines, child.render(indent)...)
	}
	if line == "" {
		return lines
	}
	return append([]string{line}, lines...)
}

// compactCode puts JSON on one line. Other code keeps its lines and its fence.
func compactCode(code string) string {
	body := code
	if strings.HasPrefix(code, "```") {
		_, body, _ = strings.Cut(strings.TrimSuffix(code, "```"), "\n")
	}
	if rawjson.Valid([]byte(body)) {
		return string(rawjson.Compact(rawjson.Value(body)))
	}
	return code
}
