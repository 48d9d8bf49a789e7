package prose

import (
	"maps"
	"slices"
	"strings"
)

// sentence is one sentence and the verdict on it.
type sentence struct {
	text string
	key  string // its fingerprint, before any edit
	cues cue
	kept bool
	// spare is set for one that must not come back as another's context.
	spare bool
}

// editor decides what stays of one description.
type editor struct {
	tool      Tool
	parameter *Parameter // nil for a tool's description
	room      Room
	said      Vocabulary
	seen      map[string]bool // fingerprints of sentences that the model reads anyway
	ruled     map[string]bool // those of the rules in the list items that explain a term
	lead      *sentence       // says what the tool or parameter is
	measured  bool            // a unit or a format was kept
	shown     bool            // a piece of code was kept
	cased     bool            // an example of a use was kept
}

// section is what the headings above a block say of it.
type section struct {
	cues       cue
	parameters bool // it goes through the parameters one by one
	plain      bool // it lists what neither advises nor binds
	results    bool // it tells what comes back, which the model will see for itself
}

func (e *editor) trim(text string) string {
	if len(text) > MaxText {
		return text
	}
	if trimmed := render(e.read(text)); len(trimmed) < len(text) {
		return trimmed
	}
	return text
}

// read returns the outline of text, with a verdict on each sentence.
func (e *editor) read(text string) []*block {
	if isForeign(text) {
		e.room.Rest += foreignRoom
	}
	blocks := outline(text)
	e.ruled = map[string]bool{}
	var all []*sentence
	walk(blocks, func(b *block) {
		texts := []string{b.text}
		if !b.code {
			texts = Sentences(b.text)
		}
		for _, text := range texts {
			b.sentences = append(b.sentences, &sentence{text: text, key: fingerprint(text), cues: cuesOf(text)})
		}
		all = append(all, b.sentences...)
	})
	if e.lead = e.findLead(blocks); e.lead == nil && len(all) > 0 {
		e.lead = all[0]
	}
	for _, b := range blocks {
		e.judgeBlock(b, section{})
	}
	return blocks
}

// findLead passes over the warnings, praise and boilerplate that some descriptions open with.
func (e *editor) findLead(blocks []*block) *sentence {
	for _, b := range blocks {
		if b.code || len(b.sentences) == 0 {
			continue
		}
		if title := b.sentences[0]; b.heading && len(b.sentences) == 1 && len(b.children) > 0 && isTitle(b.text) {
			if title.cues&(vital|example) == 0 {
				if s := e.findLead(b.children); s != nil {
					return s
				}
			}
			continue
		}
		if cuesOf(labelOf(b.text))&(danger|rule) != 0 || b.heading && b.sentences[0].cues&danger != 0 {
			continue
		}
		for _, s := range b.sentences {
			if !e.tool.Boilerplate[fingerprint(s.text)] && !e.onlyPraises(s) && len(meaningful(s.text)) > 0 && !forbids().MatchString(s.text) {
				return s
			}
		}
	}
	return nil
}

// forbids matches a sentence that opens with a rule, and so does not say what something is.
var forbids = pattern(`^(?i:do not|don't|never|must) `)

// onlyPraises reports whether a sentence praises and says nothing of what the name promises.
func (e *editor) onlyPraises(s *sentence) bool {
	stems := meaningful(s.text)
	return s.cues&praise != 0 && unsaid(stems, e.said) == len(stems)
}

func isTitle(text string) bool { return strings.Count(text, " ") < 4 }

func (e *editor) judgeBlock(b *block, in section) {
	if b.code {
		e.judgeCode(b.sentences[0], in)
		return
	}
	if e.documentsParameter(b, in) {
		return
	}
	under := in
	label := cuesOf(labelOf(b.text)) & (example | advice | danger | rule)
	under.cues |= label
	under.results = in.results || labelOf(b.text) == "Returns"
	if e.definesTerm(b) {
		// What holds for one choice is no repetition when it is said of another.
		maps.DeleteFunc(e.seen, func(key string, _ bool) bool { return e.ruled[key] })
	}
	for i, s := range b.sentences {
		if b.heading && i == len(b.sentences)-1 && len(b.children) > 0 && s != e.lead {
			break // a heading stays or goes with what is under it
		}
		if e.judge(s, under); s.kept && s.cues&vital != 0 && e.definesTerm(b) {
			e.ruled[s.key] = true
		}
		// A heading that sets a rule holds for the opening of each item under it.
		under.cues = under.cues&^(rule|measure) | label
	}
	if e.definesTerm(b) && in.cues&example == 0 {
		b.sentences[0].kept = true
	}
	if b.heading && len(b.sentences) > 0 {
		title := b.sentences[len(b.sentences)-1]
		under.cues &^= rule | measure
		under.cues |= title.cues &^ (notation | praise)
		under.parameters = isTitle(title.text) && slices.ContainsFunc(Words(title.text), func(w string) bool { return parameterTitles()[w] })
		under.plain = under.cues&(advice|vital) == 0 && len(b.children) > 1 && title != e.lead && !idleTitles()[title.key]
		under.results = title.key == "returns"
		title.kept = title.kept || title.cues&vital != 0 && title.cues&example == 0 && !isTitle(title.text)
	}
	for _, child := range b.children {
		e.judgeBlock(child, under)
	}
	b.keepContext()
}

// definesTerm reports whether a list item explains a parameter or a value, as
// "- submit_pending: Submit a review" does. Dropping it would hide a choice.
func (e *editor) definesTerm(b *block) bool {
	term, _, _ := strings.Cut(b.text, " ")
	term = strings.Trim(term, ":`'\"")
	_, known := e.tool.Parameters[term]
	known = known || slices.Contains(e.tool.Values, term) || e.parameter != nil && slices.Contains(e.parameter.Values, term)
	return len(b.sentences) > 0 && !b.sentences[0].spare && (b.marker != "" && known || b.isRow())
}

var parameterTitles = wordSet("parameters params arguments args inputs")

// documentsParameter deals with a line such as "- branch: The name of the
// branch", where the schema says as much. In a list that groups parameters, the name stays.
func (e *editor) documentsParameter(b *block, in section) bool {
	label := labelOf(b.text)
	name, _, _ := strings.Cut(strings.ReplaceAll(label, "`", ""), " ")
	own := e.tool.Parameters[name]
	repeats := func(c *block) bool { return len(c.children) == 0 && !c.code && Restates(c.text, VocabularyOf(own)) }
	if own == "" || slices.ContainsFunc(b.children, func(c *block) bool { return !repeats(c) }) || b.marker == "" && !in.parameters || slices.Contains(b.sentences, e.lead) {
		return false
	}
	text := b.text[len(label):]
	stems := meaningful(text)
	fresh := unsaid(stems, VocabularyOf(name, own))
	if fresh > 0 && cuesOf(text)&(vital|notation) != 0 || 2*fresh > len(stems) {
		return false
	}
	b.sentences, b.children, b.heading, b.elsewhere = []*sentence{{text: label, kept: !in.parameters}}, nil, false, true
	return true
}

// judgeCode keeps short code that is no example, and one example of an object that the schema leaves open.
func (e *editor) judgeCode(s *sentence, in section) {
	s.text = compactCode(s.text)
	isCall := strings.Contains(s.text, `"`+e.tool.Name+`"`)
	needed := in.cues&example == 0 && !isCall || !e.shown && slices.ContainsFunc(e.tool.FreeForm, func(name string) bool {
		return strings.Contains(s.text, `"`+name+`":{`)
	})
	s.kept = s == e.lead || s.cues&danger != 0 || needed && len(s.text) <= longCode
	e.shown = e.shown || s.kept
}
