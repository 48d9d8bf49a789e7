package slim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// mostThings is how many nouns a merged tool's name holds.
const mostThings = 3

// name says what a family does and to what, as in manage_issues or
// search_code_commit. It is not in taken.
func (f family) name(taken map[string]bool) string {
	var topics, heads []string
	for _, m := range f {
		topics, heads = append(topics, m.topic), append(heads, singular(m.noun[len(m.noun)-1]))
	}
	things := commonest(topics)
	if head := commonest(heads)[0]; len(things) > 1 && 2*count(heads, head) > len(f) {
		things = []string{head} // bar_chart, pie_chart
	}
	subject := strings.Join(things[:min(len(things), mostThings)], "_")
	if len(things) > mostThings {
		subject += "_etc"
	} else if len(things) == 1 && !f.isProduct(subject) {
		subject = plural(subject)
	}
	name := f.verb() + "_" + subject
	if taken[name] && !strings.HasSuffix(name, "_etc") {
		name += "_etc"
	}
	unique := name
	for n := 2; taken[unique]; n++ {
		unique = name + "_" + strconv.Itoa(n)
	}
	return unique
}

// verb is the members' own verb, or the plainest word for all of theirs.
func (f family) verb() string {
	all := func(test func(*member) bool) bool {
		return !slices.ContainsFunc(f, func(m *member) bool { return !test(m) })
	}
	switch {
	case all(func(m *member) bool { return m.verb == f[0].verb }):
		return f[0].verb
	case all(func(m *member) bool { return m.ReadOnly }) || all(func(m *member) bool { return m.effect == reads }):
		return "read"
	case all(func(m *member) bool { return m.effect == writes }):
		return "write"
	case all(func(m *member) bool { return m.effect == destroys }):
		return "delete"
	}
	return "manage"
}

// isProduct reports whether a word starts the server's names as "browser"
// does in browser_click, and not as "issue" does in issue_update.
func (f family) isProduct(word string) bool {
	return word == singular(f[0].space) && !slices.ContainsFunc(f, func(m *member) bool {
		return len(m.noun) == 1 && m.noun[0] == m.space && (m.verb == "list" || m.verb == "update")
	})
}

// commonest returns each word once, the most frequent first.
func commonest(words []string) []string {
	return slices.SortedStableFunc(slices.Values(distinct(words)), func(a, b string) int { return cmp.Compare(count(words, b), count(words, a)) })
}

func count(words []string, word string) int {
	return len(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w != word }))
}

func plural(word string) string {
	switch {
	case strings.HasSuffix(word, "s") || strings.HasSuffix(word, "data") || strings.HasSuffix(word, "ed"):
		return word
	case strings.HasSuffix(word, "ch") || strings.HasSuffix(word, "sh") || strings.HasSuffix(word, "x"):
		return word + "es"
	case len(word) > 1 && strings.HasSuffix(word, "y") && !strings.ContainsAny(word[len(word)-2:], "aeou"):
		return word[:len(word)-1] + "ies"
	}
	return word + "s"
}
