package prose

import (
	"slices"
	"strings"
)

// Parameter is what the model sees of a parameter besides its description.
type Parameter struct {
	Room     Room
	Name     string
	Type     string
	Default  string // without its quotes
	Min, Max string
	Values   []string // of its enum
	// Structured is set when the schema spells out the fields of its objects.
	Structured bool
	// Repeats counts the earlier tools of the server that have this parameter and text.
	Repeats int
	// Around is the words of the tool and of the parameters that hold this one.
	Around []Vocabulary

	own Vocabulary
}

// Trim shortens a parameter's description, to nothing if it only restates the name.
func (p Parameter) Trim(text string) string {
	e := &editor{parameter: &p, room: p.Room, said: VocabularyOf(p.Name, p.Type), seen: map[string]bool{}}
	if p.Repeats > 0 {
		e.room.Rest, e.room.First = 0, 0
	}
	if p.isBoilerplate() {
		e.room.Advice = 0
	}
	return e.trim(text)
}

// isBoilerplate reports whether the model has read this text often enough to do with its gist.
func (p *Parameter) isBoilerplate() bool { return p.Repeats >= 2 }

// edit takes out of a sentence what the schema says too.
func (p *Parameter) edit(text string, lead bool) string {
	if p.Structured {
		text = withoutLiterals(text)
	}
	if strings.Contains(text, "ptional") && !strings.Contains(text, " if ") && !strings.Contains(text, "ptional value") && !strings.Contains(text, " when ") {
		text = capitalized(optionally().ReplaceAllString(text, ""))
	}
	text = strings.Replace(strings.Replace(text, "(optional - ", "(", 1), "(optional, ", "(", 1)
	if p.Repeats > 0 || len(p.Values) > 0 {
		text = wordExamples().ReplaceAllString(text, "")
	}
	if p.Min+p.Max+p.Default != "" {
		text = withoutBounds(text, p.Min, p.Max, p.Default)
	}
	if text = withoutDefault(text, p.Default); p.Type == "boolean" && p.Default == "" {
		text = withoutDefault(text, "false") // a flag is off unless it is set
	}
	if len(p.Values) > 0 {
		text = aside().ReplaceAllStringFunc(preamble().ReplaceAllString(text, "$1"), p.unlessValues)
		text = lastRemark().ReplaceAllStringFunc(text, p.unlessValues)
	}
	if p.Type != "string" && cuesOf(text)&vital == 0 {
		text = numberExamples().ReplaceAllString(text, "$1")
	}
	if m := firstSample().FindStringSubmatch(text); m != nil && cuesOf(text)&(vital|notation) == 0 {
		text = "Example: " + m[1]
	}
	switch cues := cuesOf(text); {
	case cues&danger != 0:
		return text
	case lead && (cues&rule == 0 || cuesOf(limitAside().ReplaceAllString(text, ""))&rule == 0):
		text = p.withoutTail(withoutType(text, p.Type))
		if words := Words(text); len(words) == 1 && cues&^example == 0 && Restates(text, p.known()...) && p.saysNoMore(words) {
			return ""
		}
	}
	if rest, ok := strings.CutPrefix(text, "The "); ok && cuesOf(text)&rule == 0 {
		text = capitalized(rest)
	}
	return withoutArticles(text)
}

// unlessValues drops a remark that only lists the enum.
func (p *Parameter) unlessValues(remark string) string {
	if unsaid(meaningful(remark), p.ownWords(), VocabularyOf("or either such e g etc")) == 0 {
		return ""
	}
	return remark
}

// saysNoMore reports whether none of some words is a qualifier that the parameter's own lack.
func (p *Parameter) saysNoMore(stems []string) bool {
	return !slices.ContainsFunc(stems, func(s string) bool { return qualifiers()[s] && !p.ownWords()[s] })
}

// restatedBy reports whether a sentence has nothing but the parameter's name,
// its enum and the words around it.
func (p *Parameter) restatedBy(text string, stems []string) bool {
	own := p.ownWords()
	if unsaid(stems, own) == 0 {
		return true
	}
	spare := 0
	if p.isBoilerplate() && !strings.ContainsAny(text, "'\"`") {
		spare = 1 // as in "Repository name"
	}
	return unsaid(stems, own) < len(stems) && cuesOf(text)&(rule|advice) == 0 && unsaid(stems, p.known()...) <= spare && p.saysNoMore(stems)
}

func (p *Parameter) ownWords() Vocabulary {
	if p.own == nil {
		p.own = VocabularyOf(append([]string{p.Name, p.Type}, p.Values...)...)
		p.own["json"] = p.own["json"] || p.Type == "object"
	}
	return p.own
}

func (p *Parameter) known() []Vocabulary {
	return append([]Vocabulary{p.ownWords(), commonplaces()}, p.Around...)
}

// leaning are the words that a sentence cannot end on.
var leaning = wordSet("how what which when where whether default defaults relative up due according prior true false null from into to or and want need wish able order")

// withoutTail drops the end of "Labels to apply to this issue", where the tool's name says as much.
func (p *Parameter) withoutTail(text string) string {
	end := len(strings.TrimSuffix(text, "."))
	for _, remark := range []string{" (", ", such as"} {
		if i := strings.Index(text, remark); i >= 0 {
			end = min(end, i)
		}
	}
	if end > longestSentence || strings.ContainsAny(text[:end], "'\"`:") {
		return text
	}
	for i := range end {
		joins := func(joint string) bool { return strings.HasPrefix(text[i:end], joint) }
		if !slices.ContainsFunc([]string{" to ", " for ", " of the ", " in the ", ", it "}, joins) &&
			(!p.isBoilerplate() || !slices.ContainsFunc([]string{", where ", " used to ", " that ", " which "}, joins)) {
			continue
		}
		head, tail := Words(text[:i]), text[i:end]
		words := Words(tail)
		if len(head) == 0 || len(head) == 1 && !Restates(head[0], p.known()...) || leaning()[head[len(head)-1]] || fillers()[head[len(head)-1]] || slices.ContainsFunc(words[1:], func(w string) bool { return w != "to" && leaning()[w] }) {
			continue
		}
		spare := p.isBoilerplate() && len(head) > 1 || Restates(tail, append(p.known(), VocabularyOf(text[:i]))...) && p.saysNoMore(meaningful(tail))
		// Where only the tail names the parameter, the head is about something else.
		named := func(part string) bool { return unsaid(meaningful(part), p.ownWords()) < len(meaningful(part)) }
		if spare && (named(text[:i]) || !named(tail)) && cuesOf(strings.Replace(tail, " to use", "", 1)) == 0 && words[len(words)-1] != "to" {
			return text[:i] + text[end:]
		}
	}
	return text
}

// explainedBy reports whether a sentence speaks of one of the parameter's values.
func (p *Parameter) explainedBy(text string) bool {
	return slices.ContainsFunc(p.Values, func(value string) bool { return len(value) > 1 && strings.Contains(text, value) })
}
