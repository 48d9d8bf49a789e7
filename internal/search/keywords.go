package search

import (
	"math"

	"scrimp/internal/catalog"
)

// keywords is a BM25F index. Field weights, lengths and saturation are worked
// into the postings, so a search only adds.
type keywords struct {
	tools    int
	byWord   map[string]*term // spares stemming a word twice
	byStem   map[string]*term
	byPrefix map[string][]string // words, by their first nearPrefix bytes
}

// term is a stem and the tools that hold it.
type term struct {
	stem     string
	rarity   float32 // inverse document frequency
	postings []posting
}

type posting struct {
	tool     int32
	strength float32 // saturated frequency, from 0 to 1
	ofName   float32 // the term's share of the tool's name, by rarity
}

// occurrence is a term in one field of a tool.
type occurrence struct {
	term  *term
	field field
}

func newKeywords(tools []*catalog.Tool) *keywords {
	k := &keywords{
		tools:    len(tools),
		byWord:   map[string]*term{},
		byStem:   map[string]*term{},
		byPrefix: map[string][]string{},
	}
	texts := make([][]occurrence, len(tools))
	var text []occurrence
	for i, tool := range tools {
		text = text[:0]
		eachField(tool, func(f field, s string) {
			for word := range words(s) {
				text = append(text, occurrence{k.intern(word), f})
			}
		})
		texts[i] = append(texts[i], text...)
	}
	for i, tool := range tools {
		for word := range words(tool.Name) {
			for _, part := range k.splitCompound(string(word)) {
				texts[i] = append(texts[i], occurrence{part, fieldName})
			}
		}
	}
	k.post(texts)
	k.shareNames(texts)
	return k
}

func (k *keywords) intern(word []byte) *term {
	if t := k.byWord[string(word)]; t != nil {
		return t
	}
	w := string(word)
	s := stem(w)
	t := k.byStem[s]
	if t == nil {
		t = &term{stem: s}
		k.byStem[s] = t
	}
	k.byWord[w] = t
	if len(w) > nearPrefix {
		k.byPrefix[w[:nearPrefix]] = append(k.byPrefix[w[:nearPrefix]], w)
	}
	return t
}

// post fills in each term's postings and rarity.
func (k *keywords) post(texts [][]occurrence) {
	fields := [fieldCount]struct{ weight, lengthEffect float32 }{
		fieldServer:    {serverWeight, 0},
		fieldName:      {nameWeight, nameLengthEffect},
		fieldSummary:   {summaryWeight, textLengthEffect},
		fieldDetail:    {detailWeight, textLengthEffect},
		fieldParam:     {paramWeight, paramLengthEffect},
		fieldChoice:    {choiceWeight, paramLengthEffect},
		fieldParamText: {paramTextWeight, paramLengthEffect},
	}
	lengths := make([][fieldCount]float32, len(texts))
	var total, having [fieldCount]float32
	for i, text := range texts {
		for _, o := range text {
			if lengths[i][o.field]++; lengths[i][o.field] == 1 {
				having[o.field]++
			}
			total[o.field]++
		}
	}
	for i, text := range texts {
		for _, o := range text {
			t, f := o.term, fields[o.field]
			if n := len(t.postings); n == 0 || t.postings[n-1].tool != int32(i) {
				t.postings = append(t.postings, posting{tool: int32(i)})
			}
			relativeLength := lengths[i][o.field] * having[o.field] / total[o.field]
			t.postings[len(t.postings)-1].strength += f.weight / (1 + f.lengthEffect*(relativeLength-1))
		}
	}
	for _, t := range k.byStem {
		// A tool counts by how strongly it holds the term, so that a word in the
		// boilerplate of every tool's parameters still tells names apart.
		var holders float64
		for i := range t.postings {
			p := &t.postings[i]
			holders += float64(min(p.strength, 1))
			p.strength /= p.strength + saturation
		}
		holders = max(holders, 1)
		t.rarity = float32(math.Log(1 + (float64(k.tools)-holders+0.5)/(holders+0.5)))
	}
}

// shareNames divides each tool's name among its terms. The server's name is
// left out, since some servers repeat it in every tool's.
func (k *keywords) shareNames(texts [][]occurrence) {
	for i, text := range texts {
		inName := map[*term]bool{}
		var name []*term
		var whole float32
		for _, o := range text {
			if o.field <= fieldName && !inName[o.term] {
				inName[o.term] = true
				if o.field == fieldName {
					name, whole = append(name, o.term), whole+o.term.rarity
				}
			}
		}
		for _, t := range name {
			t.posting(i).ofName = t.rarity / whole
		}
	}
}
