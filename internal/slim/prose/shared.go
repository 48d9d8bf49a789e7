package prose

import (
	"slices"
	"strings"
	"sync"
)

// UsualWords returns the words that more than a third of the texts have, and at least three.
func UsualWords(texts []string) Vocabulary {
	counts := map[string]int{}
	for _, text := range texts {
		for word := range VocabularyOf(text) {
			counts[word]++
		}
	}
	usual := Vocabulary{}
	for word, n := range counts {
		usual[word] = n >= 3 && 3*n > len(texts)
	}
	return usual
}

// joints are the words at which a sentence's opening or its end can be left out.
var joints = wordSet("to for in from with by using")

// actionWords go without saying of an action whose name and parameters are shown.
var actionWords = sync.OnceValue(func() Vocabulary { return VocabularyOf("get list all new single multiple paginated from") })

// WithoutRestating takes out of the first of some sentences what the
// vocabularies say: all of it, or its opening and its end. With "generate" and
// "pie chart" said, "Generate a pie chart to show shares" is "to show shares".
func WithoutRestating(sentences []string, said ...Vocabulary) []string {
	if len(sentences) == 0 || cuesOf(sentences[0])&(danger|rule) != 0 || strings.Contains(sentences[0], "\n") {
		return sentences
	}
	said = append(said, actionWords())
	restates := func(words []string) bool {
		text := strings.Join(words, " ")
		return cuesOf(text)&(vital|advice) == 0 && !strings.ContainsAny(text, "()'\"`") && Restates(text, said...)
	}
	words := strings.Fields(sentences[0])
	if len(words) > 2 && words[1] == "|" && restates(words[:1]) { // "Acme | List notes"
		words = words[2:]
	}
	if restates(words) {
		return sentences[1:]
	}
	from, to := 0, len(words)
	for i := 1; i < len(words) && len(words) < longestSentence; i++ {
		switch {
		case !joints()[words[i]]:
		case to == len(words) && restates(words[:i]):
			from = i
		case to == len(words) && restates(words[i:]) && len(words)-i > 1 && canEnd(words[i-1]):
			to = i
		}
	}
	if restates(words[from:to]) {
		return sentences[1:]
	}
	return append([]string{withoutArticles(strings.TrimSuffix(strings.Join(words[from:to], " "), ","))}, sentences[1:]...)
}

// canEnd reports whether a sentence can stop after a word, as it cannot after "filtered" or "belonging".
func canEnd(word string) bool {
	return !strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "ing") && !leaning()[word] && !fillers()[word]
}

// WithoutEchoes drops the sentences that mostly repeat a different one of an
// earlier text. A warning, a rule, a measure and a new number or value stay.
func WithoutEchoes(texts [][]string) {
	said, kept := Vocabulary{}, map[string]bool{}
	for i, sentences := range texts {
		texts[i] = slices.DeleteFunc(slices.Clone(sentences), func(s string) bool {
			stems := meaningful(s)
			fresh := unsaid(stems, said)
			return !kept[s] && cuesOf(s)&vital == 0 && 3*fresh <= len(stems) && (fresh == 0 || !strings.ContainsAny(s, "0123456789'\"`"))
		})
		for _, s := range texts[i] {
			said.Add(s)
			kept[s] = true
		}
	}
}

// WithoutEmptyOpening drops the first of a parameter's sentences, or its first
// clause, where that has only the parameter's name, the words around it and
// those that go with any parameter.
func WithoutEmptyOpening(sentences []string, name, around Vocabulary) []string {
	empty := func(text string) bool {
		stems := meaningful(text)
		return cuesOf(text) == 0 && unsaid(stems, name) < len(stems) && unsaid(stems, name, around, commonplaces(), Vocabulary{"nam": true, "order": true}) == 0
	}
	if len(sentences) == 0 {
		return nil
	} else if empty(sentences[0]) {
		return sentences[1:]
	}
	if clause, rest, ok := strings.Cut(sentences[0], ", when "); ok && empty(clause) {
		return append([]string{"When " + rest}, sentences[1:]...)
	}
	return sentences
}

// AddsAWord reports whether a text names the parameter and has at most one more plain word.
func AddsAWord(text string, name, around Vocabulary) bool {
	stems := meaningful(text)
	return cuesOf(text) == 0 && !strings.ContainsAny(text, "'\"`(") && unsaid(stems, name) < len(stems) &&
		unsaid(stems, name, around, commonplaces()) <= 1 && !strings.ContainsAny(text, "0123456789") && unsaid(stems, qualifiers()) == len(stems)
}
