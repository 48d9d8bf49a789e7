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

// find lists the lines or items of a result that hold a text, in any case.
// When none does and the text is a regular expression, it lists what that matches.
func (p *Pager) find(ctx context.Context, body rawjson.Value, doc *document, query string) (string, error) {
	if len(query) > maxQuery {
		return "", fmt.Errorf("find: the text is longer than %d KB", maxQuery>>10)
	}
	f := finder{match: literal(query)}
	found := f.search(doc, "")
	if f.count > 0 || !strings.ContainsAny(query, `|*+?[\^${`) {
		return found, nil
	}
	if pattern, err := compilePattern(query); err != nil || pattern.MatchString("") {
		return found, nil
	}
	answer, err := p.inChild(ctx, patternJob, query, body)
	if err != nil {
		return "", fmt.Errorf("find: the regular expression failed: %w", err)
	}
	return view(answer[0]), nil
}

// span is where a match starts and ends.
type span struct{ start, end int }

// literal matches a text in any case: as it is, else as JSON would write it.
func literal(query string) func(string) []span {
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
