package prose

import (
	"slices"
	"strings"
	"sync"

	"scrimp/internal/rawjson"
)

// backReferences start a sentence that leans on the one before.
var backReferences = wordSet("otherwise or but then however these those they it such else so both same")

// leans reports whether a sentence cannot be read without the one before.
func (s *sentence) leans() bool {
	words := Words(s.text)
	return len(words) > 1 && (backReferences()[words[0]] || words[0] == "this" && words[1] == "is")
}

// settle keeps the sentence that a vital one leans on, and drops any other that has lost its own.
func (s *sentence) settle(before *sentence) {
	switch {
	case !s.kept || before.kept || before.spare || !s.leans():
	case s.cues&vital != 0:
		before.kept = true
	default:
		s.kept = false
	}
}

// keepContext brings back what a kept sentence cannot be read without: the
// heading above it, the start of its list item, and the sentence that it leans on.
func (b *block) keepContext() {
	if len(b.sentences) == 0 {
		return
	}
	for i := len(b.children) - 1; i > 0; i-- {
		if item, before := b.children[i], b.children[i-1]; item.marker != "" && len(item.sentences) > 0 && len(before.sentences) > 0 && len(before.children) == 0 {
			item.sentences[0].settle(before.sentences[len(before.sentences)-1])
		}
	}
	if slices.ContainsFunc(b.children, (*block).stays) {
		b.sentences[len(b.sentences)-1].kept = true
	}
	for i := len(b.sentences) - 1; i > 0; i-- {
		s := b.sentences[i]
		if s.settle(b.sentences[i-1]); !s.kept {
			continue
		}
		if first := b.sentences[0]; first.text != "" && (b.marker != "" || labelOf(first.text) != "" && !first.spare) {
			first.kept = true
		}
	}
}

func (b *block) stays() bool {
	return slices.ContainsFunc(b.sentences, func(s *sentence) bool { return s.kept }) || slices.ContainsFunc(b.children, (*block).stays)
}

// render writes what stays of some blocks. Whole paragraphs run on in one line.
func render(blocks []*block) string {
	var b strings.Builder
	runsOn := false
	for _, block := range blocks {
		lines := block.render("")
		if len(lines) == 0 || lines[0] == "" {
			continue
		}
		plain := len(lines) == 1 && block.marker == "" && !block.code && !block.heading && labelOf(block.text) == ""
		if runsOn && plain {
			b.WriteByte(' ')
		} else if b.Len() > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(strings.Join(lines, "\n"))
		runsOn = plain && strings.HasSuffix(lines[0], ".")
	}
	return b.String()
}

// render writes what stays of a block. A list of short items runs on after
// its heading, and any other has a line for each.
func (b *block) render(indent string) []string {
	line := b.keptText()
	children := slices.DeleteFunc(slices.Clone(b.children), func(c *block) bool { return !c.stays() })
	if b.heading && idleTitles()[fingerprint(line)] {
		return []string{render(unmarked(children))}
	}
	if b.heading && len(children) > 0 && line != "" && !strings.HasSuffix(line, ":") {
		line += ":"
	}
	if b.marker != "" && line != "" {
		line, indent = indent+b.marker+" "+line, indent+" "
	}
	var items, lines []string
	for _, child := range children {
		text := child.keptText()
		if len(child.children) == 0 && !child.code && !child.isRow() && (len(children) == 1 || !strings.Contains(text, ";") && len(Sentences(text)) == 1) {
			items = append(items, text)
		}
		// Numbers with gaps between them would look like a fault.
		if child.marker != "" && len(children) < len(b.children) {
			child.marker = "-"
		}
		lines = append(lines, child.render(indent)...)
	}
	switch {
	case line == "":
		return lines
	case len(children) == 0 && len(b.children) > 0 && strings.HasSuffix(line, ":"):
		return []string{line + " …"}
	case b.heading && len(items) == len(children) && len(items) > 0:
		if b.looksWhole() {
			items = append(items, "…")
		}
		return []string{line + " " + strings.ReplaceAll(strings.Join(slices.Compact(items), "; "), ".; ", "; ")}
	case b.heading && len(lines) > 0 && b.looksWhole():
		lines = append(lines, indent+"- …")
	}
	return append([]string{line}, lines...)
}

// enumerates matches a heading that announces all there is of something.
var enumerates = pattern(`(?i)\b(?:includes?|including|following|these|possible|options|ways|values|formats|statuses|fields|steps|workflow|flow|returns|when)\b`)

// looksWhole reports whether what stays of the list under b would be taken for all of it.
func (b *block) looksWhole() bool {
	return enumerates().MatchString(b.text) && cuesOf(b.text)&advice == 0 &&
		slices.ContainsFunc(b.children, func(c *block) bool { return c.marker != "" && !c.elsewhere && !c.stays() })
}

// idleTitles head a section and say nothing of it.
var idleTitles = sync.OnceValue(func() map[string]bool {
	return map[string]bool{"purpose": true, "description": true, "overview": true, "summary": true, "usage": true, "usage guidance": true, "notes": true}
})

func unmarked(blocks []*block) []*block {
	for _, b := range blocks {
		b.marker = ""
	}
	return blocks
}

func (b *block) keptText() string {
	var kept []string
	for _, s := range b.sentences {
		if s.kept && s.text != "" {
			kept = append(kept, s.text)
		}
	}
	return Join(kept)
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
