// Package prose shortens the descriptions of tools and parameters by rule.
//
// A text is read as an outline of headings, lists and sentences, and whole
// sentences are kept or dropped. The first one that says what the tool does
// stays. So does each that warns, sets a rule, or gives a unit, a format or a
// limit, and each that says when to use the tool and adds something new.
// Praise, boilerplate, long examples and repetition go. The rest stays while
// there is room. Within a sentence only words that are sure to be spare are
// taken out, and none is ever added.
//
// The rules know English. In other languages they find the common warnings and
// negations, and give the rest more room.
package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The room, in characters, for sentences that no rule keeps or drops.
const (
	toolRoom      = 300
	parameterRoom = 300
	foreignRoom   = 800
	// longExample is the length past which an example goes.
	longExample = 100
	// longCode is the same for code that nothing else stands in for.
	longCode = 400
)

// Tool is what the model sees of a tool besides its description.
type Tool struct {
	Name string
	// Parameters holds each parameter's description, at any depth, by name.
	Parameters map[string]string
	// FreeForm is set when the schema leaves the shape of an object open.
	FreeForm bool
	// Boilerplate is the sentences that much of the server repeats.
	Boilerplate Boilerplate
}

// Trim shortens a tool's description. One that has words keeps some.
func (t Tool) Trim(text string) string {
	e := t.editor()
	return shorter(e.trim(text), text)
}

func (t Tool) editor() *editor {
	e := &editor{tool: t, room: toolRoom, said: VocabularyOf(t.Name), seen: map[string]bool{}}
	for _, text := range t.Parameters {
		for _, s := range allSentences(text) {
			e.seen[fingerprint(s)] = true
		}
	}
	return e
}

// Parameter is what the model sees of a parameter besides its description.
type Parameter struct {
	Name    string
	Type    string
	Default string   // without its quotes
	Values  []string // of its enum
	// Structured is set when the schema spells out the fields of its objects.
	Structured bool
	// Around is the words of the tool and of the parameters that hold this one.
	Around []Vocabulary
}

// Trim shortens a parameter's description, to nothing if it only restates the name.
func (p Parameter) Trim(text string) string {
	e := &editor{parameter: &p, room: parameterRoom, said: VocabularyOf(p.Name, p.Type), seen: map[string]bool{}}
	return shorter(e.trim(text), text)
}

func shorter(trimmed, text string) string {
	if len(trimmed) < len(text) {
		return trimmed
	}
	return text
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

// isForeign reports whether a text is unlikely to be English.
func isForeign(text string) bool {
	words := runs(strings.ToLower(text))
	english := len(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return len(w) < 2 || !fillers()[w] }))
	return english*12 < len(words) || strings.ContainsFunc(text, func(r rune) bool {
		return r >= utf8.RuneSelf && unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r)
	})
}
