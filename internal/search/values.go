package search

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// hintsOf returns the words that the values in a query stand for. A request
// often names its subject only by example: "close PAY-12" speaks of an issue,
// and "open src/main.go" of a file.
func hintsOf(query string) []string {
	var hints []string
	separates := func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxLatin1 }
	for value := range strings.FieldsFuncSeq(query, separates) {
		value = strings.TrimRight(strings.Trim(value, "\"'`()[],:;?!"), ".")
		if hint := hintOf(value); hint != "" && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	return hints
}

const (
	digits   = "0123456789"
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func hintOf(value string) string {
	if len(value) < 3 {
		return ""
	}
	all := func(s, set string) bool { return s != "" && strings.Trim(s, set) == "" }
	project, number, _ := strings.Cut(value, "-")
	host, _, _ := strings.Cut(value, "/")
	clock, isClock := strings.CutSuffix(strings.Replace(value, "am", "pm", 1), "pm")
	switch extension := path.Ext(value); {
	case value[0] == '#' && all(value[1:], digits):
		return "issue or pull request"
	case value[0] == '#':
		return "channel message"
	case value[0] == '@':
		return "user"
	case len(project) > 1 && all(project, capitals) && all(number, digits):
		return "issue key"
	case (len(value) == 7 || len(value) == 40) && all(value, digits+"abcdef") && strings.ContainsAny(value, digits) && !all(value, digits):
		return "commit"
	case strings.Contains(host, "@") && extension != "":
		return "email"
	case strings.Contains(value, "://"), strings.HasPrefix(value, "localhost:"), strings.HasPrefix(value, "www."),
		slices.Contains([]string{".com", ".org", ".net", ".io", ".dev"}, path.Ext(host)):
		return "web page url"
	case len(extension) > 2 && len(extension) < 6 && all(extension[1:], "abcdefghijklmnopqrstuvwxyz"):
		return "file"
	case strings.HasSuffix(value, "/"), strings.HasPrefix(value, "~/"), strings.HasPrefix(value, "./"):
		return "directory"
	case isClock && all(clock, digits+":"):
		return "calendar event"
	}
	return ""
}
