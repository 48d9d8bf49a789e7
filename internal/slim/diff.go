package slim

import (
	"cmp"
	"strings"

	"scrimp/internal/safetext"
)

// Marks are what a word diff puts around the words that go and those that come.
type Marks struct{ Removed, RemovedEnd, Added, AddedEnd string }

// The marks for plain text, as git has them, and for a terminal.
var (
	PlainMarks = Marks{"[-", "-]", "{+", "+}"}
	ColorMarks = Marks{"\x1b[31;9m", "\x1b[0m", "\x1b[32m", "\x1b[0m"}
)

// maxDiffSteps bounds the work on one text. What is left then shows as replaced.
const maxDiffSteps = 32 << 20

// Diff writes the change as one line of words, safe for a terminal. A word that
// changes only in case, emphasis or closing punctuation shows in its new form.
func (c TextChange) Diff(marks Marks) string {
	d := differ{marks: marks, steps: maxDiffSteps}
	d.diff(diffWords(c.Before), diffWords(c.After))
	return strings.Join(d.out, " ")
}

type diffWord struct{ text, key string }

func diffWords(text string) []diffWord {
	var words []diffWord
	for word := range strings.FieldsSeq(safetext.Line(text)) {
		key := strings.TrimRight(strings.ReplaceAll(strings.ReplaceAll(word, "**", ""), "`", ""), ".,;:")
		words = append(words, diffWord{word, strings.ToLower(cmp.Or(key, word))})
	}
	return words
}

type differ struct {
	marks Marks
	steps int
	out   []string
}

// diff keeps the longest run that the texts share and does the same on either
// side of it. Unlike a shortest edit, that shows a dropped sentence in one piece.
func (d *differ) diff(before, after []diffWord) {
	i, j, n := d.longestRun(before, after)
	if n == 0 {
		d.write(d.marks.Removed, before, d.marks.RemovedEnd)
		d.write(d.marks.Added, after, d.marks.AddedEnd)
		return
	}
	d.diff(before[:i], after[:j])
	d.write("", after[j:j+n], "")
	d.diff(before[i+n:], after[j+n:])
}

func (d *differ) longestRun(before, after []diffWord) (i, j, n int) {
	if d.steps -= len(before) * len(after); d.steps < 0 {
		return 0, 0, 0
	}
	runs := make([]int, len(after)+1) // that end at each word of after
	for x := range before {
		for y := len(after) - 1; y >= 0; y-- {
			if runs[y+1] = 0; before[x].key == after[y].key {
				runs[y+1] = runs[y] + 1
			}
			if run := runs[y+1]; run > n || run == n && x-n+1 == i {
				i, j, n = x-run+1, y-run+1, run
			}
		}
	}
	return i, j, n
}

func (d *differ) write(open string, words []diffWord, end string) {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.text
	}
	if len(texts) > 0 {
		d.out = append(d.out, open+strings.Join(texts, " ")+end)
	}
}
