package page

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
	"scrimp/internal/worker"
)

const (
	// find stops after maxMatches matches in one text, or maxFound bytes of output.
	maxMatches = 200_000
	maxFound   = 16 << 20
	// Up to maxWords words are looked for apart, within nearby bytes of the longest.
	maxWords = 12
	nearby   = 300
)

// patternJob is find for a regular expression, whose cost has no useful bound.
var patternJob = worker.New("find", func(parent *worker.Parent) error {
	request := parent.Receive()
	pattern, err := compilePattern(string(request[0]))
	if err != nil {
		return err
	}
	f := finder{match: func(text string) []span {
		var spans []span
		for _, m := range pattern.FindAllStringIndex(text, maxMatches) {
			spans = append(spans, span{m[0], m[1]})
		}
		return spans
	}}
	parent.Send(worker.Message{[]byte(f.search(parse(request[1]), " as a regular expression"))})
	return nil
})

func compilePattern(query string) (*regexp.Regexp, error) { return regexp.Compile("(?im)" + query) }

// find lists the lines or items of a result that hold a text, in any case. When
// none does, it reads the text as a regular expression, or else as separate words.
func (p *Pager) find(ctx context.Context, body rawjson.Value, doc *document, query string) (string, error) {
	if len(query) > maxQuery {
		return "", fmt.Errorf("find: the text is longer than %d KB", maxQuery>>10)
	}
	f := finder{match: literal(query, fold)}
	found := f.search(doc, "")
	switch words := strings.Fields(query); {
	case f.count > fewMatches && query == strings.ToUpper(query):
		// ERROR is meant as a log level, which every "error" in a URL would bury.
		exact := finder{match: literal(query, func(text string) string { return text })}
		if capitals := exact.search(doc, " in capitals (in lower case, the text finds "+safetext.Number(f.count)+")"); exact.count > 0 && exact.count <= f.count/2 {
			return capitals, nil
		}
	case f.count > 0:
	case isPattern(query):
		answer, err := p.inChild(ctx, patternJob, query, body)
		if err != nil {
			return "", fmt.Errorf("find: the regular expression failed: %w", err)
		}
		return view(answer[0]), nil
	case len(words) > 1 && len(words) <= maxWords:
		return (&finder{match: together(words)}).search(doc, " with all the words"), nil
	}
	return found, nil
}

func isPattern(query string) bool {
	if !strings.ContainsAny(query, `|*+?[\^${`) {
		return false
	}
	pattern, err := compilePattern(query)
	return err == nil && !pattern.MatchString("")
}

// span is where a match starts and ends.
type span struct{ start, end int }

// literal matches a text, once both sides are folded: as it is, else as JSON would write it.
func literal(query string, fold func(string) string) func(string) []span {
	query = fold(query)
	quoted := string(rawjson.Quote(query))
	forms := slices.Compact([]string{query, quoted[1 : len(quoted)-1], strings.ReplaceAll(query, `": `, `":`)})
	return func(text string) []span {
		text = fold(text)
		var spans []span
		for i := 0; i < len(forms) && spans == nil; i++ {
			for at := 0; len(spans) < maxMatches; {
				n := strings.Index(text[at:], forms[i])
				if n < 0 {
					break
				}
				at += n + len(forms[i])
				spans = append(spans, span{at - len(forms[i]), at})
			}
		}
		return spans
	}
}

// together matches the longest of some words, where the others are near it on its line.
func together(words []string) func(string) []span {
	longest := literal(slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }), fold)
	return func(text string) []span {
		return slices.DeleteFunc(longest(text), func(m span) bool {
			from := max(m.start-nearby, 0)
			window := text[from:min(m.start+nearby, len(text))]
			start, end := lineAround(window, m.start-from)
			line := fold(window[start:end])
			return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, fold(word)) })
		})
	}
}

// fold puts text in lower case, and keeps every offset.
func fold(text string) string {
	out := []byte(text)
	for at, r := range text {
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
			utf8.EncodeRune(out[at:], lower)
		}
	}
	return view(out)
}

// finder writes out the places of matches.
type finder struct {
	match func(text string) []span
	out   strings.Builder
	count int // of the lines and items that match
	short bool
}

func (f *finder) search(doc *document, how string) string {
	for i, p := range doc.parts {
		heading := ""
		if len(doc.parts) > 1 {
			heading = fmt.Sprintf("Part %d of %d:\n", i+1, len(doc.parts))
		}
		if p.json {
			f.inJSON(p.text, heading)
		} else {
			f.inText(p.text, heading)
		}
	}
	switch {
	case f.count == 0:
		return "No matches. Case is ignored; try a shorter text, or jq."
	case f.short:
		return fmt.Sprintf("The first %s matches%s; a longer text would find fewer:\n%s", safetext.Number(f.count), how, f.out.String())
	case f.count == 1:
		return fmt.Sprintf("1 match%s:\n%s", how, f.out.String())
	}
	return fmt.Sprintf("%s matches%s:\n%s", safetext.Number(f.count), how, f.out.String())
}

// matches returns the matches in a text, and writes the heading if there are any.
func (f *finder) matches(text, heading string) []span {
	spans := f.match(text)
	if len(spans) > 0 {
		f.out.WriteString(heading)
	}
	f.short = f.short || len(spans) == maxMatches
	return spans
}

// full reports whether the output has reached its limit.
func (f *finder) full() bool {
	full := f.out.Len() > maxFound
	f.short = f.short || full
	return full
}
