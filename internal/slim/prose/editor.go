package prose

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// sentence is one sentence and the verdict on it.
type sentence struct {
	text string
	cues cue
	kept bool
	// spare is set for one that must not come back as another's context.
	spare bool
}

// editor decides what stays of one description.
type editor struct {
	tool      Tool
	parameter *Parameter // nil for a tool's description
	room      int
	said      Vocabulary
	seen      map[string]bool // fingerprints of sentences that the model reads anyway
	lead      *sentence       // says what the tool or parameter is
	shown     bool            // a piece of code was kept
}

// section is what the headings above a block say of it.
type section struct {
	cues       cue
	parameters bool // it goes through the parameters one by one
}

func (e *editor) trim(text string) string {
	var lines []string
	for _, b := range e.read(text) {
		lines = append(lines, b.render("")...)
	}
	return strings.Join(lines, "\n")
}

// read returns the outline of text, with a verdict on each sentence.
func (e *editor) read(text string) []*block {
	if isForeign(text) {
		e.room = foreignRoom
	}
	blocks := outline(text)
	var all []*sentence
	walk(blocks, func(b *block) {
		texts := []string{b.text}
		if !b.code {
			texts = Sentences(b.text)
		}
		for _, text := range texts {
			b.sentences = append(b.sentences, &sentence{text: text, cues: cuesOf(text)})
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
		if b.heading && len(b.sentences) == 1 && len(b.children) > 0 && (e.parameter == nil || isTitle(b.text)) {
			if b.sentences[0].cues&(vital|example) == 0 && isTitle(b.text) {
				if s := e.findLead(b.children); s != nil {
					return s
				}
			}
			if isTitle(b.text) || b.sentences[0].cues&danger != 0 {
				continue
			}
		}
		for _, s := range b.sentences {
			opensWithAlarm := cuesOf(labelOf(s.text))&vital != 0
			if !opensWithAlarm && !e.tool.Boilerplate[fingerprint(s.text)] && !e.onlyPraises(s) {
				return s
			}
		}
	}
	return nil
}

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
	under.cues |= cuesOf(labelOf(b.text)) & (example | advice | danger | rule)
	for i, s := range b.sentences {
		if b.heading && i == len(b.sentences)-1 && len(b.children) > 0 && s != e.lead {
			break // a heading stays or goes with what is under it
		}
		e.judge(s, under)
	}
	if b.heading && len(b.sentences) > 0 {
		title := b.sentences[len(b.sentences)-1]
		under.cues |= title.cues &^ (notation | praise)
		under.parameters = isTitle(title.text) && slices.ContainsFunc(Words(title.text), func(w string) bool { return parameterTitles()[w] })
		title.kept = title.kept || title.cues&vital != 0 && title.cues&example == 0 && !isTitle(title.text)
	}
	for _, child := range b.children {
		e.judgeBlock(child, under)
	}
	b.keepContext()
}

var parameterTitles = wordSet("parameters params arguments args inputs")

// documentsParameter deals with a line such as "- branch: The name of the
// branch", where the schema says as much. In a list that groups parameters, the name stays.
func (e *editor) documentsParameter(b *block, in section) bool {
	label := labelOf(b.text)
	name, _, _ := strings.Cut(strings.ReplaceAll(label, "`", ""), " ")
	own := e.tool.Parameters[name]
	if own == "" || len(b.children) > 0 || b.marker == "" && !in.parameters || slices.Contains(b.sentences, e.lead) {
		return false
	}
	text := b.text[len(label):]
	stems := meaningful(text)
	fresh := unsaid(stems, VocabularyOf(name, own))
	if fresh > 0 && cuesOf(text)&vital != 0 || 2*fresh > len(stems) {
		return false
	}
	b.sentences = []*sentence{{text: label, kept: !in.parameters}}
	return true
}

// judgeCode keeps short code that is no example, and one example of an object that the schema leaves open.
func (e *editor) judgeCode(s *sentence, in section) {
	s.text = compactCode(s.text)
	needed := in.cues&example == 0 || e.tool.FreeForm && !e.shown
	s.kept = s == e.lead || s.cues&danger != 0 || needed && len(s.text) <= longCode
	e.shown = e.shown || s.kept
}

func (e *editor) judge(s *sentence, in section) {
	print := fingerprint(s.text)
	repeated := e.seen[print] && s != e.lead
	e.seen[print] = true
	if s.text = e.edit(s); s.text == "" || repeated || print == "" {
		s.spare = true
		return
	}
	s.cues = cuesOf(s.text) | s.cues&praise
	if s.kept = e.keeps(s, in, e.tool.Boilerplate[print]); s.kept {
		e.said.Add(s.text)
	}
}

// keeps is the verdict on a sentence that has not been said before.
func (e *editor) keeps(s *sentence, in section, boilerplate bool) bool {
	stems := meaningful(s.text)
	fresh := unsaid(stems, e.said)
	length := utf8.RuneCountInString(s.text)
	isExample := in.cues&example != 0 || opensWithExample(s.text)
	switch {
	case s.cues&(danger|measure) != 0:
		return true
	case e.parameter != nil && e.parameter.restatedBy(s.text, stems):
		return false
	case s == e.lead:
		return true
	case s.cues&praise != 0 && !e.namesSomething(s.text) && (s.cues&rule == 0 || boasts(s.text)):
		s.spare = true
		return false
	case s.cues&rule != 0 || in.cues&vital != 0 && !isExample:
		return true
	case boilerplate && !e.namesSomething(s.text) || s.cues&pointer != 0:
		s.spare = true
		return false
	case s.cues&notation != 0 && e.namesNewNotation(s.text):
		return true
	case isExample:
		return e.parameter != nil && length <= longExample && e.spend(length)
	case e.parameter != nil && e.parameter.explainedBy(s.text):
		return true
	case 3*fresh <= len(stems):
		return false
	case (s.cues|in.cues)&advice != 0 || in.parameters || e.namesSomething(s.text):
		return true
	}
	return e.spend(length)
}

func (e *editor) spend(length int) bool {
	e.room -= length
	return e.room >= 0
}

func (e *editor) edit(s *sentence) string {
	text := withoutExtraExamples(withoutPuffery(withoutOpener(s.text), s.cues), s.cues)
	p := e.parameter
	if p == nil {
		return text
	}
	if p.Structured {
		text = withoutLiterals(text)
	}
	text = withoutDefault(text, p.Default)
	if strings.Contains(text, "ptional") && s.cues&rule == 0 || strings.Contains(text, ", optional") {
		text = capitalized(optionally().ReplaceAllString(text, ""))
	}
	if s == e.lead {
		text = withoutType(text, p.Type)
	}
	return text
}

// namesSomething reports whether a sentence names a parameter, a value or another tool.
func (e *editor) namesSomething(text string) bool {
	return strings.ContainsAny(text, "`_=") || slices.ContainsFunc(runs(text), func(word string) bool {
		_, isParameter := e.tool.Parameters[word]
		return isParameter && len(Words(word)) > 1
	})
}

func (e *editor) namesNewNotation(text string) bool {
	return slices.ContainsFunc(Words(text), func(w string) bool { return lexicon()[w]&notation != 0 && !e.said[stem(w)] })
}

// restatedBy reports whether a sentence has nothing but the parameter's name,
// its enum and the words around it.
func (p *Parameter) restatedBy(text string, stems []string) bool {
	own := VocabularyOf(p.Name, p.Type)
	for _, value := range p.Values {
		own.Add(value)
	}
	if unsaid(stems, own) == len(stems) && len(stems) > 0 || cuesOf(text)&rule != 0 && unsaid(stems, own) > 0 {
		return false
	}
	return unsaid(stems, append([]Vocabulary{own}, p.Around...)...) == 0
}

// explainedBy reports whether a sentence speaks of one of the parameter's values.
func (p *Parameter) explainedBy(text string) bool {
	return slices.ContainsFunc(p.Values, func(value string) bool { return len(value) > 1 && strings.Contains(text, value) })
}

func opensWithExample(text string) bool {
	words := runs(text)
	return cuesOf(strings.Join(words[:min(len(words), 2)], " "))&example != 0
}

// boasts reports whether a sentence sets the tool above others, which no "always" in it makes a rule.
func boasts(text string) bool {
	print := " " + fingerprint(text) + " "
	return slices.ContainsFunc([]string{" most ", " best ", " fastest ", " easiest ", " ultimate "}, func(w string) bool {
		return strings.Contains(print, w) && !strings.Contains(print, " at most ")
	})
}
