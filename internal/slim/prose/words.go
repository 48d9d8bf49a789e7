package prose

import (
	"strings"
	"unicode"
)

// Words splits prose, or a name in any style, into lower-case words:
// "getHTTPStatus" and "get-http.status" both give get, http, status.
func Words(s string) []string {
	all := runs(s)
	words := make([]string, 0, len(all))
	for _, run := range all {
		if !strings.ContainsFunc(run[1:], unicode.IsUpper) {
			words = append(words, strings.ToLower(run))
			continue
		}
		letters, start := []rune(run), 0
		for i := 1; i < len(letters); i++ {
			if startsWord(letters, i) {
				words = append(words, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}

// runs returns the stretches of letters and digits.
func runs(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !inWord(r) })
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r) && r != '\ufe0f'
}

// startsWord finds the humps of a camel-case name. The s of "IDs" stays with its word.
func startsWord(letters []rune, i int) bool {
	if !unicode.IsUpper(letters[i]) {
		return false
	}
	if !unicode.IsUpper(letters[i-1]) {
		return true
	}
	rest := letters[i+1:]
	plural := len(rest) > 0 && rest[0] == 's' && (len(rest) == 1 || !unicode.IsLower(rest[1]))
	return len(rest) > 0 && unicode.IsLower(rest[0]) && !plural
}

// stem strips the endings of English inflection, so that "updates", "updated" and "updating" agree.
func stem(word string) string {
	if same, ok := synonyms()[word]; ok {
		return same
	}
	const shortest = 3
	for _, endings := range [...][]string{{"ies", "ied", "ing", "ed", "s"}, {"ion", "e", "y"}} {
		for _, ending := range endings {
			if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= shortest && !strings.HasSuffix(word, "ss") {
				word = rest
				break
			}
		}
	}
	return word
}

// Vocabulary is what has been said, as a set of word stems.
type Vocabulary map[string]bool

// VocabularyOf returns the words of some names or texts.
func VocabularyOf(texts ...string) Vocabulary {
	v := Vocabulary{}
	for _, text := range texts {
		v.Add(text)
	}
	return v
}

// Add puts in the words of a name or a text.
func (v Vocabulary) Add(text string) {
	for _, word := range Words(text) {
		v[stem(word)] = true
	}
}

// meaningful returns the stems of a text's words, less those that carry no meaning.
func meaningful(text string) []string {
	var stems []string
	for _, word := range Words(text) {
		if !fillers()[word] {
			stems = append(stems, stem(word))
		}
	}
	return stems
}

// unsaid counts the stems that none of the vocabularies has.
func unsaid(stems []string, said ...Vocabulary) int {
	n := 0
next:
	for _, s := range stems {
		for _, v := range said {
			if v[s] {
				continue next
			}
		}
		n++
	}
	return n
}

// Restates reports whether text says nothing that the vocabularies do not.
func Restates(text string, said ...Vocabulary) bool {
	return unsaid(meaningful(text), said...) == 0
}

// Warns reports whether a text tells of harm that a call can do.
func Warns(text string) bool { return cuesOf(text)&danger != 0 }

// Binds reports whether a text warns, sets a rule, or gives a unit, a format or a limit.
func Binds(text string) bool { return cuesOf(text)&(vital|notation) != 0 }

// fingerprint is the same for texts that differ only in case, spacing and punctuation.
func fingerprint(text string) string { return strings.ToLower(strings.Join(runs(text), " ")) }
