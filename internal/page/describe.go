package page

import (
	"slices"
	"strings"

	"scrimp/internal/safetext"
)

const (
	// maxDescent is how many levels of a value are described.
	maxDescent = 8
	// sampled is how many of a list's items are looked at for their fields.
	sampled = 200
)

// describeJSON gives the shape of a compact value, from its root down to where
// its bulk lies.
func describeJSON(value string) []fact { return describeAt("", value, len(value)/20, 0) }

// describeAt describes a value, and then its items of more than bulk bytes.
func describeAt(steps, value string, bulk, depth int) []fact {
	path := brief(jqPath(steps), 120)
	if !isContainer(value) {
		if value[0] != '"' {
			return []fact{factf("%s is %s", path, brief(value, 40))}
		}
		text := unquote(value)
		return append([]fact{factf("%s is a string of %s, %s.", path, size(text), safetext.Count(countLines(text), "line"))}, outline(text)...)
	}

	var large []member
	var keys fact
	var fields fieldSet
	count := 0
	for name, item := range items(value) {
		switch {
		case name != "":
			if keys.add(describeMember(name, item)); len(item) > bulk {
				large = append(large, member{nameStep(name), item})
			}
		case len(item) > max(bulk, len(value)/3): // like items are described together
			large = append(large, member{indexStep(count), item})
		}
		if count++; count <= sampled {
			fields.add(item)
		}
	}

	var facts []fact
	switch {
	case value[0] == '[':
		facts = []fact{fields.fact(path + " is a list of " + safetext.Count(count, "item"))}
	case count > maxEntries && len(fields.names) > 0:
		keys.text, keys.entries = path+" is an object with "+safetext.Count(count, "key"), keys.entries[:3]
		facts = []fact{keys, fields.fact("Its values are objects")}
	case count > 1 || len(large) == 0 || depth == maxDescent:
		keys.text = path + " is an object with " + safetext.Count(count, "key")
		facts = []fact{keys}
	}
	slices.SortStableFunc(large, func(a, b member) int { return len(b.value) - len(a.value) })
	for i := 0; i < min(len(large), 3) && depth < maxDescent; i++ {
		facts = append(facts, describeAt(steps+large[i].name, large[i].value, bulk, depth+1)...)
	}
	return facts
}

// describeMember names a member, with its value if that is short: a total or a
// cursor after a long list would otherwise wait for the last page.
func describeMember(name, value string) string {
	if isContainer(value) || len(value) > 60 {
		return unquote(name)
	}
	return unquote(name) + "=" + value
}

// fieldSet is the fields that the items of a list have, in the order first met.
type fieldSet struct {
	names []string
	seen  map[string]bool
}

func (s *fieldSet) add(item string) {
	if !strings.HasPrefix(item, "{") {
		return
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	for name, value := range items(item) {
		if len(s.names) == 10*maxEntries {
			return
		}
		if !s.seen[name] {
			s.seen[name] = true
			if name = unquote(name); isContainer(value) {
				name += string([]byte{value[0], closer(value[0])})
			}
			s.names = append(s.names, name)
		}
	}
}

func (s *fieldSet) fact(subject string) fact {
	if len(s.names) == 0 {
		return factf("%s.", subject)
	}
	f := factf("%s, with fields", subject)
	for _, name := range s.names {
		f.add(name)
	}
	return f
}
