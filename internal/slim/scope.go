package slim

import (
	"slices"
	"strings"
)

// scoped is some pieces of text and the actions that they hold for.
type scoped struct {
	scope  string // empty for all the actions
	pieces []string
	labels []string // of those actions
}

// groupByScope gathers the pieces that the same actions have, those that all have first.
func groupByScope(labels []string, texts [][]string) []scoped {
	holders := map[string][]string{}
	for i, pieces := range texts {
		for _, piece := range pieces {
			holders[pieceKey(piece)] = append(holders[pieceKey(piece)], labels[i])
		}
	}
	groups, at := []scoped{{labels: labels}}, map[string]int{"": 0}
	for _, piece := range slices.Concat(texts...) {
		have := distinct(holders[pieceKey(piece)])
		if len(have) == 0 {
			continue
		}
		delete(holders, pieceKey(piece))
		name := scope(have, labels)
		i, ok := at[name]
		if !ok {
			i, groups = len(groups), append(groups, scoped{scope: name, labels: have})
			at[name] = i
		}
		groups[i].pieces = append(groups[i].pieces, piece)
	}
	return slices.DeleteFunc(groups, func(g scoped) bool { return len(g.pieces) == 0 })
}

// byScope says each piece once, on a line for each set of actions.
func byScope(labels []string, texts [][]string) []string {
	var lines []string
	for _, g := range dealtOut(groupByScope(labels, texts)) {
		lines = append(lines, strings.TrimPrefix(g.scope+": "+strings.ReplaceAll(joinPieces(g.pieces), "} {", ", "), ": "))
	}
	return lines
}

// dealtOut moves short pieces, such as a default, to the lines that their actions have anyway.
func dealtOut(groups []scoped) []scoped {
	own := map[string]int{}
	for i, g := range groups {
		if len(g.labels) == 1 {
			own[g.labels[0]] = i
		}
	}
	for i, g := range groups {
		if g.scope == "" || len(g.labels) == 1 {
			continue
		}
		size, cost := len(strings.Join(g.pieces, " "))+2, 0
		for _, label := range g.labels {
			if _, has := own[label]; !has {
				cost += len(label) + 4
			}
			cost += size
		}
		if cost > len(g.scope)+4+size {
			continue
		}
		for _, label := range g.labels {
			if _, has := own[label]; !has {
				own[label], groups = len(groups), append(groups, scoped{scope: label, labels: []string{label}})
			}
			groups[own[label]].pieces = append(groups[own[label]].pieces, g.pieces...)
		}
		groups[i].pieces = nil
	}
	return slices.DeleteFunc(groups, func(g scoped) bool { return len(g.pieces) == 0 })
}

// scope names some of the actions in the shorter way, or gives "" for all of them.
func scope(some, all []string) string {
	others := slices.DeleteFunc(slices.Clone(all), func(label string) bool { return slices.Contains(some, label) })
	switch {
	case len(others) == 0:
		return ""
	case len(others) < len(some)-1:
		return "all but " + strings.Join(others, ", ")
	}
	return strings.Join(some, ", ")
}

// hoist takes out of texts the pieces that at least so many actions have, and that are
// shorter said once, with their scope, than for each action.
func hoist(labels []string, texts [][]string, least int) []scoped {
	groups := slices.DeleteFunc(groupByScope(labels, texts), func(g scoped) bool {
		const overhead = 10
		return len(g.labels) < least || (len(g.labels)-1)*len(strings.Join(g.pieces, ", ")) <= len(g.scope)+overhead
	})
	hoisted := map[string]bool{}
	for _, g := range groups {
		for _, piece := range g.pieces {
			hoisted[pieceKey(piece)] = true
		}
	}
	for i := range texts {
		texts[i] = slices.DeleteFunc(texts[i], func(piece string) bool { return hoisted[pieceKey(piece)] })
	}
	return groups
}

// pieceKey lets sentences that differ only in case and articles count as one. Quoted values and types keep theirs.
func pieceKey(piece string) string {
	words := strings.Fields(strings.TrimSuffix(piece, "."))
	if len(words) < 2 || strings.ContainsAny(piece, "{|") {
		return piece
	}
	for i, word := range words {
		if !strings.ContainsAny(word, "'\"`") {
			words[i] = strings.ToLower(word)
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "the" }), " ")
}
