package prose

import (
	"slices"
	"strings"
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
var joints = wordSet("to for in from with by of on using")

// WithoutRestating takes out of the first of some sentences what the
// vocabularies say: all of it, or its opening and its end. With "generate" and
// "pie chart" said, "Generate a pie chart to show shares" is "to show shares".
func WithoutRestating(sentences []string, said ...Vocabulary) []string {
	if len(sentences) == 0 || cuesOf(sentences[0])&(danger|rule) != 0 || strings.Contains(sentences[0], "\n") {
		return sentences
	}
	restates := func(words []string) bool {
		text := strings.Join(words, " ")
		return cuesOf(text)&(vital|advice) == 0 && !strings.ContainsAny(text, "()'\"`") && Restates(text, said...)
	}
	words := strings.Fields(sentences[0])
	if restates(words) {
		return sentences[1:]
	}
	from, to := 0, len(words)
	for i := 1; i < len(words) && len(words) < longestSentence; i++ {
		switch {
		case !joints()[words[i]]:
		case to == len(words) && restates(words[:i]):
			from = i
		case to == len(words) && restates(words[i:]) && len(words)-i > 1:
			to = i
		}
	}
	return append([]string{withoutArticles(strings.TrimSuffix(strings.Join(words[from:to], " "), ","))}, sentences[1:]...)
}

// WithoutEchoes drops the sentences that mostly repeat a different one of an
// earlier text. A warning, a rule, a measure and a new number or value stay.
func WithoutEchoes(texts [][]string, skip int) {
	said, kept := Vocabulary{}, map[string]bool{}
	for i, sentences := range texts {
		n := min(skip, len(sentences))
		rest := slices.DeleteFunc(slices.Clone(sentences[n:]), func(s string) bool {
			stems := meaningful(s)
			fresh := unsaid(stems, said)
			return !kept[s] && cuesOf(s)&vital == 0 && 3*fresh <= len(stems) && (fresh == 0 || !strings.ContainsAny(s, "0123456789'\"`"))
		})
		texts[i] = slices.Concat(sentences[:n], rest)
		for _, s := range texts[i] {
			said.Add(s)
			kept[s] = true
		}
	}
}
