package slim

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/slim/prose"
)

// maxDescription is where some clients cut a tool's description.
const maxDescription = 2048

// describe writes a line for each action: its parameters and what it does.
//
//	All take owner, repo.
//	create issue(title, body?): Open an issue. Watchers are notified.
//
// When that is too long for a description, what the actions do comes back
// apart as details, for the "action" parameter.
func (f family) describe(selectors []Selector, o Options) (description, details string) {
	parameters := make([][]string, len(f))
	for i, m := range f {
		parameters[i] = m.parameterList()
	}
	shared := common(parameters)
	texts, sharedText := f.texts(selectors, o)
	head := []string{"action(parameters), ? is optional:"}
	if selectors[0].Target != "" {
		head[0] = "action target(parameters), ? is optional:"
	}
	var tail []string
	if len(shared) > 0 {
		tail = append(tail, "All take "+strings.Join(shared, ", "))
	}
	if sharedText != "" {
		tail = append(tail, sharedText)
	}
	var whole, bare, apart []string
	for i, label := range labelsFor(selectors) {
		own := slices.DeleteFunc(parameters[i], func(p string) bool { return slices.Contains(shared, p) })
		line := strings.TrimSpace(selectors[i].Action+" "+selectors[i].Target) + "(" + strings.Join(own, ", ") + ")"
		whole, bare = append(whole, strings.TrimSpace(line+" "+texts[i])), append(bare, line)
		if texts[i] != "" {
			apart = append(apart, label+": "+texts[i])
		}
	}
	if description = strings.Join(slices.Concat(head, whole, tail), "\n"); len(description) <= maxDescription {
		return description, ""
	}
	return strings.Join(slices.Concat(head, bare, tail), "\n"), strings.Join(apart, "\n")
}

// parameterList names a member's parameters, the required ones first.
func (m *member) parameterList() []string {
	list := distinct(m.required)
	for _, name := range namesOf(m.parameters) {
		if !slices.Contains(m.required, name) {
			list = append(list, name+"?")
		}
	}
	return list
}

// texts returns what each member says of itself alone, and the sentences that they all end on.
func (f family) texts(selectors []Selector, o Options) (own []string, shared string) {
	own = make([]string, len(f))
	endings := make([][]string, len(f))
	for i, m := range f {
		own[i] = strings.TrimSpace(m.Description + "\n" + rawjson.AsObject(m.InputSchema).Text("description"))
		lastLine := own[i][strings.LastIndexByte(own[i], '\n')+1:]
		if !strings.HasPrefix(strings.TrimSpace(lastLine), "- ") {
			endings[i] = prose.Sentences(lastLine)
		}
	}
	var ending []string
	for _, sentence := range slices.Backward(common(endings)) {
		if slices.ContainsFunc(own, func(text string) bool { return !strings.HasSuffix(text, sentence) }) {
			break
		}
		ending = slices.Insert(ending, 0, sentence)
		for i := range own {
			own[i] = strings.TrimSpace(strings.TrimSuffix(own[i], sentence))
		}
	}
	for i, m := range f {
		if _, byHand := o.Descriptions[m.Name]; o.Trim && !byHand {
			said := append(namesOf(m.parameters), m.Server, m.Name, selectors[i].Action)
			own[i] = prose.WithoutRestating(own[i], prose.VocabularyOf(said...))
		}
		own[i] = strings.ReplaceAll(own[i], "\n", "\n ")
	}
	return own, prose.Join(ending)
}
