package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"scrimp/internal/catalog"
	"scrimp/internal/rawjson"
)

// How alike two tools' descriptions, and their parameters, must be to count as
// one tool. Siblings on one server share much of their text by design.
const (
	alikeWithSameName = 0.7
	alikeAcross       = 0.8
	alikeWithin       = 0.95
	// leastWords is the shortest description that says what a tool does.
	leastWords = 6
)

// A tool is compared with at most maxCandidates others for each of its
// rarestWords, which keeps the cost in step with the number of tools.
const (
	rarestWords   = 4
	maxCandidates = 32
)

// profile is a tool as sorted sets of words.
type profile struct {
	server                        *Server
	tool                          *catalog.Tool
	name, description, parameters []string
}

// twin is a tool that repeats an earlier one.
type twin struct{ copy, original *profile }

// twins returns each tool that nearly repeats one that comes before it.
func twins(servers []*Server) []twin {
	var profiles []*profile
	frequency := map[string]int{}
	for _, s := range servers {
		for _, t := range s.catalog.Tools {
			p := profileOf(s, t)
			profiles = append(profiles, p)
			for _, word := range p.description {
				frequency[word]++
			}
		}
	}
	var found []twin
	index := map[string][]*profile{}
	for _, p := range profiles {
		shared := slices.DeleteFunc(slices.Clone(p.description), func(word string) bool { return frequency[word] < 2 })
		slices.SortStableFunc(shared, func(a, b string) int { return frequency[a] - frequency[b] })
		keys := append([]string{"name " + strings.Join(p.name, " ")}, shared[:min(len(shared), rarestWords)]...)
		if original := p.firstAlike(index, keys); original != nil {
			found = append(found, twin{p, original})
			continue
		}
		for _, key := range keys {
			if len(index[key]) < maxCandidates {
				index[key] = append(index[key], p)
			}
		}
	}
	return found
}

func profileOf(s *Server, t *catalog.Tool) *profile {
	var parameters []string
	for _, m := range rawjson.AsObject(t.InputSchema).Object("properties") {
		parameters = append(parameters, m.Name)
	}
	own := words(s.Name)
	name := slices.DeleteFunc(words(t.Name), func(word string) bool { return slices.Contains(own, word) })
	return &profile{s, t, name, words(t.Description), words(strings.Join(parameters, " "))}
}

func (p *profile) firstAlike(index map[string][]*profile, keys []string) *profile {
	for _, key := range keys {
		for _, other := range index[key] {
			least := alikeAcross
			if p.server == other.server {
				if narrows(p.name, other.name) || narrows(other.name, p.name) {
					continue
				}
				least = alikeWithin
			} else if slices.Equal(p.name, other.name) {
				least = alikeWithSameName
			}
			telling := least == alikeWithSameName || len(p.description) >= leastWords
			if telling && overlap(p.parameters, other.parameters) >= least && overlap(p.description, other.description) >= least {
				return other
			}
		}
	}
	return nil
}

// narrows reports whether a name is another with one more word that is no
// version, as list_protected_branches is of list_branches.
func narrows(name, other []string) bool {
	more := slices.DeleteFunc(slices.Clone(name), func(word string) bool { return slices.Contains(other, word) })
	return len(more) == 1 && len(name) == len(other)+1 && !strings.ContainsFunc(more[0], unicode.IsDigit) &&
		!slices.Contains([]string{"new", "old", "legacy"}, more[0])
}

// words returns the sorted set of a text's words, in lower case. A capital after a small letter starts one.
func words(text string) []string {
	set := map[string]bool{}
	start, previous := 0, ' '
	for i, r := range text + " " {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !inWord || unicode.IsUpper(r) && unicode.IsLower(previous) {
			if i > start {
				set[strings.ToLower(text[start:i])] = true
			}
			if start = i; !inWord {
				start += len(string(r))
			}
		}
		previous = r
	}
	return slices.Sorted(maps.Keys(set))
}

// overlap is the Jaccard index of two sorted sets. Two empty ones are the same.
func overlap(a, b []string) float64 {
	both, all := 0, len(a)+len(b)
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0], b[0]) {
		case -1:
			a = a[1:]
		case 1:
			b = b[1:]
		default:
			both, a, b = both+1, a[1:], b[1:]
		}
	}
	if all == 0 {
		return 1
	}
	return float64(both) / float64(all-both)
}
