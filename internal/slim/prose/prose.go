// Package prose shortens the descriptions of tools and parameters by rule.
//
// A text is read as an outline of headings, lists and sentences, and whole
// sentences are kept or dropped. The first one that says what the tool does
// stays. So does each that warns, sets a rule, or gives a unit, a format or a
// limit, and each that says when to use the tool and adds something new.
// Praise, boilerplate, long examples and repetition go. The rest stays while
// there is room. Within a sentence only spare words are taken out, and none is
// ever added. A list that has lost items ends in an ellipsis.
//
// The rules know English. In other languages they find the common warnings and
// negations, and give the rest more room.
package prose

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Room is how many characters may be spent on sentences that no rule keeps or drops.
type Room struct {
	Advice int // on when and how to use the tool or parameter
	Rest   int
	// First is the length up to which the first advice stays whatever the room.
	First int
}

const (
	// MaxText is the longest text that is trimmed, in bytes. A longer one is left as it came.
	MaxText = 64 << 10
	// foreignRoom is added for a text that the rules cannot read.
	foreignRoom = 800
	// longExample is the length past which an example goes.
	longExample = 60
	// longUseCase is the same for one that says in plain words what a tool is good for.
	longUseCase = 160
	// longCode is the same for code that nothing else stands in for.
	longCode = 250
)

// Tool is what the model sees of a tool besides its description.
type Tool struct {
	Name string
	Room Room
	// Parameters holds each parameter's description, at any depth, by name.
	Parameters map[string]string
	// Values are those of all its enums.
	Values []string
	// FreeForm names the parameters that are objects of a shape that the schema leaves open.
	FreeForm []string
	// Boilerplate is the sentences that much of the server repeats.
	Boilerplate Boilerplate
}

// Trim shortens a tool's description. One that has words keeps some.
func (t Tool) Trim(text string) string {
	return cmp.Or(t.editor().trim(text), strings.TrimSpace(text))
}

func (t Tool) editor() *editor {
	e := &editor{tool: t, room: t.Room, said: VocabularyOf(t.Name, "when user ask need want"), seen: map[string]bool{}}
	for _, text := range t.Parameters {
		for _, s := range allSentences(text) {
			e.seen[fingerprint(s)] = true
		}
	}
	return e
}

// Boilerplate is a set of sentences.
type Boilerplate map[string]bool

// FindBoilerplate returns the sentences that a third of the texts have, and at least three.
func FindBoilerplate(texts []string) Boilerplate {
	counts := map[string]int{}
	for _, text := range texts {
		here := map[string]bool{}
		for _, s := range allSentences(text) {
			here[fingerprint(s)] = true
		}
		for s := range here {
			counts[s]++
		}
	}
	found := Boilerplate{}
	for s, n := range counts {
		if n >= 3 && 3*n >= len(texts) {
			found[s] = true
		}
	}
	return found
}

func allSentences(text string) []string {
	var all []string
	for _, b := range paragraphs(text) {
		all = append(all, Sentences(b.text)...)
	}
	return all
}

// isForeign reports whether most of a text is in another language than English.
func isForeign(text string) bool {
	words, english, accented := 0, 0, 0
	for _, word := range runs(strings.ToLower(text)) {
		words++
		if len(word) > 1 && fillers()[word] {
			english++
		}
		accented += len(word) - utf8.RuneCountInString(word)
	}
	return english*25 < words || 4*accented > len(text)
}
