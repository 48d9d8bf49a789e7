package slim

import (
	"cmp"
	"slices"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/slim/prose"
)

// maxDescription is where some clients cut a tool's description.
const maxDescription = 2048

// describe writes a line for each action, with its parameters and what it
// does, and then what several have in common.
//
//	create issue(title, body?) Watchers are notified.
//	get issue(number)
//	all take owner, repo
//
// The texts that do not fit a description come back apart as details, for the
// "action" parameter.
func (f family) describe(selectors []Selector, o Options) (description, details string) {
	labels := labelsFor(selectors)
	required, optional, sharedParameters := f.parameterLists(labels)
	texts := f.texts(selectors, o)
	var lines, prefixes, bodies []string
	for i, s := range selectors {
		lines = append(lines, strings.TrimSpace(s.Action+" "+s.Target)+"("+strings.Join(append(required[i], optional[i]...), ", ")+")")
	}
	lines = append(lines, sharedParameters...)
	left := maxDescription - len(strings.Join(lines, "\n"))
	shared := hoist(labels, texts, 2)
	for i := range f {
		prefixes, bodies = append(prefixes, labels[i]), append(bodies, joinPieces(texts[i]))
	}
	for _, g := range shared {
		prefixes, bodies = append(prefixes, cmp.Or(g.scope, "all")), append(bodies, joinPieces(g.pieces))
	}
	// Warnings come first: a client that asks for the user's yes shows the description.
	for _, warning := range []bool{true, false} {
		for i, body := range bodies {
			switch labelled := prefixes[i] + ": " + body; {
			case body == "" || warning && !prose.Warns(body):
			case i < len(f) && len(body) < left:
				lines[i], left, bodies[i] = lines[i]+" "+body, left-len(body)-1, ""
			case i >= len(f) && len(labelled) < left:
				lines, left, bodies[i] = append(lines, labelled), left-len(labelled)-1, ""
			}
		}
	}
	var apart []string
	for i, body := range bodies {
		if body != "" {
			apart = append(apart, prefixes[i]+": "+body)
		}
	}
	return strings.Join(lines, "\n"), strings.Join(apart, "\n")
}

// parameterLists names each action's parameters, but for those that the shared lines do.
func (f family) parameterLists(labels []string) (required, optional [][]string, shared []string) {
	required, optional = make([][]string, len(f)), make([][]string, len(f))
	for i, m := range f {
		required[i] = distinct(m.required)
		for _, name := range namesOf(m.parameters) {
			if !slices.Contains(m.required, name) {
				optional[i] = append(optional[i], name+"?")
			}
		}
	}
	// What an action requires leaves its line only where nearly all require it.
	for _, g := range hoist(labels, required, max(3, len(f)-len(f)/8)) {
		shared = append(shared, cmp.Or(g.scope, "all")+" require "+strings.Join(g.pieces, ", "))
	}
	for _, g := range hoist(labels, optional, 2) {
		shared = append(shared, cmp.Or(g.scope, "all")+" take "+strings.Join(g.pieces, ", "))
	}
	return required, optional, shared
}

// texts returns each member's description in pieces: the sentences of a plain
// line, and a list whole with the line that leads to it.
func (f family) texts(selectors []Selector, o Options) [][]string {
	openings := make([]string, len(f))
	for i, m := range f {
		openings[i] = opening(m.Description)
	}
	usual := prose.UsualWords(openings)
	texts := make([][]string, len(f))
	for i, m := range f {
		texts[i] = prose.Pieces(m.Description + "\n" + rawjson.AsObject(m.InputSchema).Text("description"))
		if _, byHand := o.Descriptions[m.Name]; o.Trim && !byHand {
			names := prose.VocabularyOf(append(namesOf(m.parameters), m.Server, m.Name, selectors[i].Action)...)
			texts[i] = prose.WithoutRestating(texts[i], names, usual)
		}
	}
	return texts
}

// joinPieces indents further lines, so that only an action starts one.
func joinPieces(pieces []string) string { return strings.ReplaceAll(prose.Join(pieces), "\n", "\n ") }
