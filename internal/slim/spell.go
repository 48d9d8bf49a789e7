package slim

import (
	"math"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

// spell writes a schema without references as a type, with all its
// descriptions and limits as comments. It goes into a description, where
// single quotes need no escapes.
func spell(s rawjson.Object) string {
	whole := reach{MaxDepth, math.MaxInt}
	w := typeWriter{doc: newDocument(nil), detail: detail{whole, whole, math.MaxInt, math.MaxInt}, steps: math.MaxInt, spelled: true}
	return w.typeOf(s, place{}).String()
}

// remarks returns what a schema says beyond its type, as a comment.
func remarks(s rawjson.Object) string {
	var notes []string
	if text := strings.TrimSuffix(safetext.Line(s.Text("description")), "."); text != "" {
		notes = append(notes, text)
	}
	for _, keyword := range limitKeywords {
		if s.Has(keyword) {
			notes = append(notes, limitNote(keyword, s.Get(keyword)))
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, ", ") + ")"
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
