package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// reading is one way to take a word of the query.
type reading struct {
	term   *term
	weight float32
}

// score returns each tool's score for a query, which is 0 where nothing matches.
// Each word of the query counts once for a tool, by its best reading there.
func (k *keywords) score(query string) []float32 {
	buffer := make([]float32, 4*k.tools)
	scores, covered := buffer[:k.tools], buffer[k.tools:2*k.tools]
	best, bestCover := buffer[2*k.tools:3*k.tools], buffer[3*k.tools:]
	request := parseRequest(query)
	all := k.read(request.plain, 1)
	all = append(all, k.read(request.values, valueWeight)...)
	all = append(all, k.read(strings.Join(request.hints, " "), hintWeight)...)
	all = append(all, k.read(strings.Join(translate(request.plain), " "), translationWeight)...)
	all = append(all, k.readLoanwords(request.plain)...)
	for _, readings := range all {
		for _, r := range readings {
			for _, p := range r.term.postings {
				if s := r.weight * p.strength; s > best[p.tool] {
					best[p.tool], bestCover[p.tool] = s, p.ofName*min(r.weight/r.term.rarity, 1)
				}
			}
		}
		for _, r := range readings {
			for _, p := range r.term.postings {
				scores[p.tool] += best[p.tool]
				covered[p.tool] += bestCover[p.tool]
				best[p.tool], bestCover[p.tool] = 0, 0
			}
		}
	}
	k.scorePhrases(request.plain, scores)
	question := isQuestion(query)
	for i := range scores {
		scores[i] *= 1 + coverageWeight*min(covered[i], 1)
		if question && k.reads[i] && scores[i] > 0 {
			scores[i] += questionGain
		}
	}
	return scores
}

// scorePhrases rewards the tools in whose name or summary two words stand together as in the query.
func (k *keywords) scorePhrases(query string, scores []float32) {
	var seen []phrase
	var last *term
	for word := range words(query) {
		t := k.find(word)
		if t != nil && t.filler {
			continue
		}
		if p := (phrase{last, t}); k.phrases[p] != nil && !slices.Contains(seen, p) {
			seen = append(seen, p)
			for _, tool := range k.phrases[p] {
				scores[tool] += phraseGain
			}
		}
		last = t
	}
}

// find returns the term of a word, or nil.
func (k *keywords) find(word []byte) *term {
	if t := k.byWord[string(word)]; t != nil {
		return t
	}
	return k.byStem[stem(string(word))]
}

// read returns the readings of each distinct word of a query. A query of which
// only filler is known has none, unless filler is all that it holds.
func (k *keywords) read(query string, scale float32) [][]reading {
	var list, stems []string
	for word := range words(query) {
		list = append(list, string(word))
		if t := k.byWord[string(word)]; t != nil {
			stems = append(stems, t.stem)
		} else {
			stems = append(stems, stem(string(word)))
		}
	}
	lex := lexicon()
	var all [][]reading
	var hasContent, knowsContent bool
	for i, word := range list {
		if slices.Contains(stems[:i], stems[i]) {
			continue
		}
		var readings []reading
		own := k.byStem[stems[i]]
		add := func(t *term, weight float32) {
			if t == nil {
				return
			}
			rarity := t.rarity
			if own != nil && weight < 1 { // a rare synonym must not outweigh the word itself
				rarity = min(rarity, own.rarity)
			}
			readings = append(readings, reading{t, scale * weight * rarity})
		}
		filler := lex.filler[word]
		if filler {
			add(own, fillerWeight)
		} else {
			add(own, 1)
		}
		for _, rel := range lex.relatives[stems[i]] {
			add(k.byStem[rel.stem], rel.weight)
		}
		// Two words may be one in the catalog or the lexicon: "event hub", "look up".
		for first := max(i-1, 0); first <= i && first+1 < len(list); first++ {
			if !lex.filler[list[first]] {
				add(k.byStem[list[first]+stems[first+1]], 1)
			}
			for _, rel := range lex.relatives[stems[first]+" "+stems[first+1]] {
				add(k.byStem[rel.stem], rel.weight)
			}
		}
		if len(readings) == 0 && !filler {
			for _, t := range k.near(word) {
				add(t, nearWeight)
			}
		}
		hasContent = hasContent || !filler
		knowsContent = knowsContent || !filler && len(readings) > 0
		all = append(all, readings)
	}
	if hasContent && !knowsContent {
		return nil
	}
	return all
}

// nearPrefix is how many bytes a near word shares with the query's.
const nearPrefix = 2

// near returns the terms of words that an unknown word begins, or is one slip from.
func (k *keywords) near(word string) []*term {
	const shortestPrefix, shortestSlip = 4, 6
	if len(word) < shortestPrefix {
		return nil
	}
	var terms []*term
	for _, known := range k.byPrefix[word[:nearPrefix]] {
		if strings.HasPrefix(known, word) || len(word) >= shortestSlip && isSlip(word, known) {
			terms = append(terms, k.byWord[known])
		}
	}
	return terms
}

// isSlip reports whether a and b differ by one letter, or by two neighbours swapped.
func isSlip(a, b string) bool {
	if len(a) > len(b)+1 || len(b) > len(a)+1 {
		return false
	}
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i+1:] == b[i+1:] || a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return levenshtein.ComputeDistance(a, b) == 1
}

// splitCompound returns the two known words that a name such as
// "sequentialthinking" runs together, or none.
func (k *keywords) splitCompound(word string) []*term {
	const shortest = 3
	for i := len(word) - shortest; i >= shortest && len(word) > 2*shortest; i-- {
		head, tail := k.byWord[word[:i]], k.byWord[word[i:]]
		if head != nil && tail != nil && head != k.byWord[word] {
			return []*term{head, tail}
		}
	}
	return nil
}

// posting returns the posting of a tool that holds the term.
func (t *term) posting(tool int) *posting {
	i, _ := slices.BinarySearchFunc(t.postings, tool, func(p posting, tool int) int { return cmp.Compare(int(p.tool), tool) })
	return &t.postings[i]
}
