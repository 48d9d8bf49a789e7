package page

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// excerpt is some whole lines of a text.
type excerpt struct {
	text               string
	first, last, total int
}

// selectLines returns a range of lines, counted from 1, of the document's main text.
func selectLines(doc *document, lines string) (excerpt, error) {
	text, ok := doc.mainText()
	if !ok {
		return excerpt{}, errors.New("lines: this result is JSON, which has none; use jq, with a slice such as .[10:20] or the path of a string")
	}
	e := excerpt{total: countLines(text)}
	if e.first, e.last, ok = parseRange(lines, e.total); !ok {
		return e, errors.New(`lines: write a range such as "120-180", "120-" for the rest or "-50" for the last 50`)
	}
	if e.first > e.total {
		return e, fmt.Errorf("lines: the last line is %d", e.total)
	}
	e.last = min(e.last, e.total)
	number, from, to := 0, 0, 0
	for line := range strings.Lines(text) {
		if number++; number > e.last {
			break
		}
		if to += len(line); number < e.first {
			from = to
		}
	}
	e.text = text[from:to]
	return e, nil
}

func parseRange(lines string, total int) (first, last int, ok bool) {
	lines = strings.NewReplacer(" ", "", "..", "-", ":", "-", ",", "-", "–", "-").Replace(lines)
	from, to, ranged := strings.Cut(lines, "-")
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	switch {
	case from == "":
		return total + 1 - min(last, total), total, lastErr == nil && last > 0
	case !ranged:
		last, lastErr = first, nil
	case to == "":
		last, lastErr = math.MaxInt, nil
	}
	first = max(first, 1)
	return first, last, firstErr == nil && lastErr == nil && first <= last
}

// mainText returns the largest part if it is text, else the string in it that
// holds most of it.
func (d *document) mainText() (string, bool) {
	p := d.largest()
	if !p.json {
		return p.text, true
	}
	for e, deeper := p.root, true; deeper; {
		if p.text[e.from] == '"' {
			return unquote(p.text[e.from:e.to]), true
		}
		deeper = false
		for _, item := range e.bulky {
			if 2*(item.to-item.from) > len(p.text) {
				e, deeper = item, true
			}
		}
	}
	return "", false
}
