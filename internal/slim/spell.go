package slim

import (
	"math"
	"slices"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
	"scrimp/internal/slim/prose"
)

// spell writes a schema without references as a type, with all its
// descriptions and limits as comments. It goes into a description, where
// single quotes need no escapes.
func spell(s rawjson.Object) string {
	whole := reach{MaxDepth, math.MaxInt}
	w := typeWriter{doc: newDocument(nil), detail: detail{whole, whole, math.MaxInt, math.MaxInt}, steps: math.MaxInt, spelled: true}
	return w.typeOf(s, place{}).String()
}

// isWordList reports whether an enum is long enough to be worth writing without quotes, and reads right so.
func isWordList(values []string) bool {
	const least = 3
	return len(values) >= least && !slices.ContainsFunc(values, func(value string) bool {
		return identifier(value) != value || rawjson.Valid([]byte(value)) // "1" is not 1
	})
}

// remarks returns what a schema says beyond its type, as a comment.
func remarks(s rawjson.Object) string {
	var notes []string
	if text := strings.TrimSuffix(safetext.Line(s.Text("description")), "."); text != "" {
		notes = append(notes, text)
	}
	for _, keyword := range limitKeywords {
		if s.Has(keyword) && (keyword != "default" || len(s.Get(keyword)) <= maxDefaultBytes) && !saysFormat(s, keyword) {
			notes = append(notes, limitNote(keyword, s.Get(keyword)))
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, ", ") + ")"
}

// saysFormat reports whether a keyword gives a format that the description names.
func saysFormat(s rawjson.Object, keyword string) bool {
	words := prose.Words(s.Text("description"))
	return keyword == "format" && namedAfter(s.Text("description"), s.Text(keyword)) ||
		keyword == "pattern" && slices.Contains(words, "email") && strings.Contains(s.Text(keyword), "@")
}

func limitNote(keyword string, value rawjson.Value) string {
	switch keyword {
	case "minimum", "maximum":
		keyword = keyword[:3]
	case "exclusiveMinimum":
		keyword = ">"
	case "exclusiveMaximum":
		keyword = "<"
	case "format":
		text, _ := rawjson.Unquote(value)
		return text
	}
	return keyword + " " + singleQuoted(value)
}

// singleQuoted writes a value as JSON does, but a plain string between single quotes.
func singleQuoted(v rawjson.Value) string {
	if text, ok := rawjson.Unquote(v); ok && !strings.ContainsAny(text, "'\n") {
		return "'" + text + "'"
	}
	return string(rawjson.Minimal(v))
}
