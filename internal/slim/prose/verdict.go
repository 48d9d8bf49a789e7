package prose

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// judge edits a sentence and decides whether it stays.
func (e *editor) judge(s *sentence, in section) {
	key := s.key
	repeated := e.seen[key] && s != e.lead
	e.seen[key] = true
	if s.text = e.edit(s); s.text == "" || repeated || key == "" {
		s.spare = true
		return
	}
	s.cues = cuesOf(s.text) | s.cues&praise
	if s.kept = e.keeps(s, in, e.tool.Boilerplate[key]); s.kept {
		e.said.Add(s.text)
		e.measured = e.measured || s.cues&measure != 0
	}
}

// keeps is the verdict on a sentence that has not been said before.
func (e *editor) keeps(s *sentence, in section, boilerplate bool) bool {
	stems := meaningful(s.text)
	fresh := unsaid(stems, e.said)
	length := utf8.RuneCountInString(s.text)
	isExample := in.cues&example != 0 || opensWithExample(s.text)
	switch {
	case s.cues&danger != 0:
		return true
	case s != e.lead && e.parameter == nil && Restates(s.text, VocabularyOf(e.tool.Name)):
		return false
	case e.parameter != nil && Restates(s.text, VocabularyOf(e.parameter.Name)): // "MIME type" of mimeType
		return e.passOver(s)
	case s.cues&measure != 0 && (fresh > 0 || e.parameter != nil):
		return true
	case e.parameter != nil && e.parameter.restatedBy(s.text, stems):
		return e.passOver(s)
	case s == e.lead:
		return true
	case s.cues&rule != 0 || in.cues&vital != 0 && !isExample:
		return true
	case s.cues&(praise|pointer) != 0 && !e.namesSomething(s.text) || boilerplate && s.cues&advice == 0 || obvious().MatchString(s.text):
		s.spare = true
		return false
	case strings.HasSuffix(s.text, ":") || in.results && s.cues&notation == 0:
		return false
	case isExample && e.parameter != nil && firstSample().MatchString(s.text):
		return !e.parameter.isBoilerplate() && spend(&e.room.Advice, length)
	case isExample && e.parameter != nil && s.cues&notation != 0 && e.namesNewNotation(s.text):
		return true
	case isExample && e.parameter == nil:
		// One use in plain words is what a request gets matched to.
		first := !e.cased && length <= longUseCase && fresh > 2 && useCase().MatchString(s.text) && e.room.Rest > 0
		e.cased = e.cased || first
		return first
	case isExample:
		return !e.measured && len(e.parameter.Values) == 0 && length <= longExample && spend(&e.room.Rest, length)
	case s.cues&notation != 0 && e.namesNewNotation(s.text):
		return true
	case e.parameter != nil && (e.parameter.explainedBy(s.text) && !e.parameter.isBoilerplate() || showsSyntax(s.text)) || in.parameters:
		return true
	case (s.cues|in.cues)&advice != 0 || e.namesSomething(s.text) || instructs().MatchString(s.text) || e.parameter != nil && quotesValue().MatchString(s.text):
		return 3*fresh > len(stems) && e.advises(length)
	}
	return !in.plain && 2*fresh > len(stems) && spend(&e.room.Rest, length)
}

// passOver is the verdict on a sentence that restates a parameter. After such a lead, the next is the one that says something.
func (e *editor) passOver(s *sentence) (kept bool) {
	if s == e.lead && e.parameter.Repeats == 0 {
		e.room.Rest += longExample
	}
	return false
}

// advises reports whether there is room for a sentence of advice, and takes it.
func (e *editor) advises(length int) bool {
	if length <= e.room.First {
		e.room.Advice = max(e.room.Advice, length)
	}
	e.room.First = 0
	return spend(&e.room.Advice, length)
}

// spend takes length from what is left, if it is there.
func spend(left *int, length int) bool {
	if length > *left {
		return false
	}
	*left -= length
	return true
}

func (e *editor) edit(s *sentence) string {
	text := withoutExtraExamples(withoutOpener(withoutPuffery(s.text, s.cues)), s.cues)
	if s.cues&(danger|rule) == 0 {
		text = withoutPadding(text)
	}
	longest := longExample
	if e.parameter == nil {
		longest = min(e.tool.Room.Rest, longUseCase)
	}
	text = withoutBackquotes(withoutLongExample(text, longest))
	if e.parameter != nil {
		return e.parameter.edit(text, s == e.lead)
	}
	if s != e.lead && s.cues&vital == 0 {
		return withoutArticles(text)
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

// showsSyntax reports whether a sentence quotes operators or qualifiers, as in `author:` or 'app=nginx'.
func showsSyntax(text string) bool { return syntax().MatchString(text) }

// obvious matches what goes without saying of any filter, or of a parameter that is listed.
var obvious = pattern(`^If (?:not provided|omitted|not specified), all [\w ]+ (?:will be|are) (?:searched|returned)\.?$` +
	`|^Use (?:the )?"\w+" parameter to (?:specify|control) [\w ]+\.$`)

// useCase matches an example that is a sentence or a request, with no code in it.
var useCase = pattern("^(?i:for example,|for instance,|(?:prompt|request|question) example:|example (?:prompt|request|question)s?:) [^{}`=]+$")

// quotesValue matches a sentence that opens with a value to give.
var quotesValue = pattern("^" + quoted)

// instructs matches a sentence that opens with a case or an order.
var instructs = pattern(`^(?:If|When|For|Use|Pass|Set|Leave|Call|Note)\b`)

var syntax = pattern("[`'\"]\\w[\\w-]*[:=]([^/ ]|$)")

func opensWithExample(text string) bool {
	words := runs(text)
	return cuesOf(strings.Join(words[:min(len(words), 2)], " "))&example != 0
}
