package slim

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/slim/prose"
)

// withoutStrayLeads drops an opening such as "Repository owner" that some actions
// have and others do without, where naming those actions would outweigh it.
func withoutStrayLeads(name string, labels []string, texts [][]string) {
	if !slices.ContainsFunc(texts, func(pieces []string) bool { return len(pieces) == 0 }) {
		return
	}
	for i, pieces := range texts {
		if len(pieces) > 0 && prose.AddsAWord(pieces[0], prose.VocabularyOf(name), prose.VocabularyOf(labels[i])) {
			texts[i] = pieces[1:]
		}
	}
}

// explainsAll reports whether some texts go through the values of an enum one by one.
func explainsAll(texts, values []string) bool {
	text := " " + strings.Join(texts, " ")
	return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool {
		return !strings.Contains(text, " "+value+" - ") && !strings.Contains(text, " '"+value+"' - ")
	})
}

// goesWithoutSaying reports whether a keyword, in each schema that has it, says
// only what the parameter's name does: that a url is a URI, that an offset
// starts at zero, or that a count or an id is above it.
func goesWithoutSaying(name, keyword string, schemas []rawjson.Object) bool {
	named := func(words ...string) bool {
		return slices.ContainsFunc(prose.Words(name), func(word string) bool { return slices.Contains(words, word) })
	}
	counts := named("limit", "count", "max", "maximum", "size", "per", "results", "id")
	for _, s := range schemas {
		switch value := string(s.Get(keyword)); {
		case value == "":
		case keyword == "format" && namedAfter(name, s.Text(keyword)):
		case keyword == "default" && value == "0" && named("offset", "skip"):
		case keyword == "exclusiveMinimum" && value == "0" && counts:
		case keyword == "minimum" && value == "1" && counts && !s.Has("maximum"):
		default:
			return false
		}
	}
	return true
}
