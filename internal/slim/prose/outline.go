package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNesting is the deepest that lists and headings are nested. Deeper ones become siblings.
const maxNesting = 8

// block is a paragraph, a heading, a list item or a piece of code, with what stands under it.
type block struct {
	text     string
	marker   string // "-" or "2." for a list item
	indent   int
	level    int // of a Markdown heading
	code     bool
	heading  bool // it only introduces what follows
	apart    bool // a blank line comes before it
	children []*block

	sentences []*sentence
	elsewhere bool // the schema says what it does
}

// outline reads the structure of a description, whether it is Markdown, a
// docstring or plain indented text.
func outline(text string) []*block {
	root := &block{}
	open := []*block{root}
	for _, b := range paragraphs(text) {
		for len(open) > maxNesting || len(open) > 1 && !open[len(open)-1].holds(b) {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.children = append(parent.children, b)
		open = append(open, b)
	}
	return root.children
}

// holds reports whether next stands under b.
func (b *block) holds(next *block) bool {
	switch {
	case b.level > 0 || next.level > 0:
		return b.level > 0 && (next.level == 0 || next.level > b.level)
	case next.indent > b.indent:
		return b.marker != "" || b.heading && (!next.heading || !next.apart)
	case !b.heading || next.indent < b.indent:
		return false
	case b.marker != "":
		return b.marker != "-" && next.marker == "-"
	case next.code:
		return len(b.children) == 0 || !next.apart
	case next.marker != "":
		return true
	}
	return !next.apart && !next.heading && (len(b.children) == 0 || !b.children[0].code && b.children[0].marker == "")
}

// paragraphs splits text into blocks, joining lines that were wrapped by hand.
func paragraphs(text string) []*block {
	var blocks []*block
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	apart := false
	for len(lines) > 0 {
		line := strings.TrimSpace(lines[0])
		if line == "" || len(line) > 2 && strings.Trim(line, "-=_*|: ") == "" {
			lines, apart = lines[1:], apart || line == ""
			continue
		}
		b := &block{indent: strings.Index(lines[0], line), apart: apart}
		n := codeLines(lines)
		if n > 0 {
			b.code, b.text = true, strings.TrimSpace(strings.Join(lines[:n], "\n"))
		} else {
			for n = 1; n < len(lines) && wraps(lines[n-1], lines[n]); {
				n++
			}
			b.read(strings.Join(strings.Fields(strings.Join(lines[:n], " ")), " "))
		}
		blocks, lines, apart = append(blocks, b), lines[n:], false
	}
	return blocks
}

// maxCodeLines is how far the end of a piece of code is looked for.
const maxCodeLines = 200

// codeLines returns the length of the fenced code or the spread-out JSON that lines start with, or 0.
func codeLines(lines []string) int {
	first := strings.TrimSpace(lines[0])
	fenced := strings.HasPrefix(first, "```") && strings.Count(first, "```") == 1
	if !fenced && first != "{" && first != "[" {
		return bareCodeLines(lines)
	}
	depth := 1
	for i, line := range lines[1:min(len(lines), maxCodeLines)] {
		depth += strings.Count(line, "{") + strings.Count(line, "[") - strings.Count(line, "}") - strings.Count(line, "]")
		if fenced && strings.TrimSpace(line) == "```" || !fenced && depth <= 0 {
			return i + 2
		}
	}
	return 0
}

// bareCodeLines returns the length of the program that lines start with, which has no fence, or 0.
func bareCodeLines(lines []string) int {
	n, depth := 0, 0
	for i, line := range lines[:min(len(lines), maxCodeLines)] {
		line = strings.TrimSpace(line)
		depth += strings.Count(line, "{") - strings.Count(line, "}")
		switch ends := strings.HasSuffix(line, ";") && strings.ContainsAny(line, `="(`) || strings.HasSuffix(line, "{") && strings.Contains(line, "("); {
		case line == "" || depth > 0 && (i > 0 || ends):
		case ends || i > 0 && line[0] == '}':
			n = i + 1
		default:
			return programLength(lines[:n])
		}
	}
	return programLength(lines[:n])
}

// programLength is 0 for lines without a block, which may be prose with semicolons.
func programLength(lines []string) int {
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), "{") }) {
		return 0
	}
	return len(lines)
}

// wraps reports whether next carries on the sentence of line.
func wraps(line, next string) bool {
	line, next = strings.TrimSpace(line), strings.TrimSpace(next)
	if marker, _ := cutMarker(next); next == "" || marker != "" || labelOf(next) != "" || strings.HasSuffix(next, ":") {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(line)
	first, _ := utf8.DecodeRuneInString(next)
	const fullLine = 60
	return line[0] != '#' && line[0] != '|' && (inWord(last) || last == ',') &&
		(unicode.IsLower(first) || last == ',' || inWord(first) && len(line) >= fullLine)
}

// read takes the marks of structure and emphasis off a line.
func (b *block) read(line string) {
	if title, ok := strings.CutPrefix(strings.TrimLeft(line, "#"), " "); ok {
		b.level, line = len(line)-len(title)-1, title
	}
	b.marker, line = cutMarker(line)
	bare := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.Is(unicode.So, r) || r == '\ufe0f' || r == ' ' })
	bold := strings.Count(bare, "**") == 2 && strings.HasPrefix(bare, "**") && strings.HasSuffix(bare, "**")
	titled := (bold || bare != line) && b.marker == "" && strings.Count(bare, " ") < 3
	if cuesOf(line[:len(line)-len(bare)])&danger == 0 {
		line = bare
	}
	b.text = plain(line)
	b.heading = b.level > 0 || titled || strings.HasSuffix(b.text, ":")
}

// isRow reports whether b is a row of a Markdown table.
func (b *block) isRow() bool { return strings.HasPrefix(b.text, "|") }

// cutMarker splits off a bullet, as "-", or the number of a list item.
func cutMarker(line string) (marker, rest string) {
	word, rest, ok := strings.Cut(line, " ")
	number := strings.TrimRight(word, ".)")
	switch {
	case ok && (word == "-" || word == "*" || word == "•"):
		return "-", rest
	case ok && len(word) == len(number)+1 && len(number) > 0 && len(number) < 3 && strings.Trim(number, "0123456789") == "":
		return word, rest
	}
	return "", line
}

// labelOf returns the few words before a colon that a line starts with, as in "Best for: ...".
func labelOf(line string) string {
	label, rest, ok := strings.Cut(line, ":")
	if !ok || strings.Count(label, " ") > 3 || strings.TrimLeft(rest, "*") != "" && !strings.HasPrefix(strings.TrimLeft(rest, "*"), " ") {
		return ""
	}
	return label
}

// walk visits blocks and all under them, in reading order.
func walk(blocks []*block, visit func(*block)) {
	for _, b := range blocks {
		visit(b)
		walk(b.children, visit)
	}
}
