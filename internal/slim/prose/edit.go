package prose

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	// Emphasis starts at a word, which tells it from a glob such as **/*.go.
	emphasis = pattern("(^|[\\s(])\\*\\*([\\pL\\pN`\"'](?:[^*]*[^*/\\s])?)\\*\\*")
	link     = pattern(`(^|[\s(])\[([^\[\]]+)\]\((?:https?|ref):[^\s()]+\)`)

	opener     = pattern(`^(?i:this (?:tool|function|endpoint|parameter|method) (?:(?:is used|can be used|allows you|enables you) to |lets you |will )?)`)
	puffery    = pattern(`(?i)\b(?:(an?|the) )?(?:(?:powerful|comprehensive|seamless(?:ly)?|effortless(?:ly)?|amazing|revolutionary|blazing(?:ly)?[- ]fast|lightning[- ]fast|world-class|best-in-class|industry-leading|cutting-edge|state-of-the-art|enterprise-grade|award-winning)(?:,| and)? )+(\pL)`)
	optionally = pattern(`(?i)^optional[.:]? |, optional\b| \(optional\)|\boptional(?:,| -) `)
	defaultsTo = pattern(`(?i)(?:^|,? |\()(?:the )?default(?: value)?(?:s to| is|:| =)? (?:boolean )?['"` + "`" + `]?([^\s'"` + "`" + `()]*[^\s'"` + "`" + `().,;])['"` + "`" + `]?(?: if not (?:specified|provided))?(\)|\.?$)`)
	literalFor = pattern(`(?i),? \(?(?:such as|for example|e\.g\.|like)[,:]? (?:when )?[\[{]`)
	examples   = pattern(`(?i)((?:such as|for example|examples?|e\.g\.)[,:]? ` + quoted + `, ` + quoted + `)(?:(?:,|,? or|,? and) ` + quoted + `)+(?:,? etc\b)?`)
	preamble   = pattern(`^(?:The following values are supported|Allowed values|Possible values|Valid values(?: include| are)?): (.* - )`)
	bounds     = pattern(`(?i)(, |\()(min|max)(?:imum)?:? (\d+)(, |\))`)
	articles   = pattern(`\B` + quoted + "|`[^`]*`| the | an? [a-z]{3}")
	codeName   = pattern("(^|[ (])`([a-z]+(?:[A-Z_]\\w+))`")
	// Examples that are plain words show no format.
	wordExamples = pattern(` \((?:e\.g\.|such as|for example),? (?:[\['"]*[A-Za-z]+[\]'"]*(?:, | or )?)+(?:etc\.)?\)`)
	shapeOf      = pattern("(?i), it (?:should be|is) an array of objects, each object contains an? `\\w+` field(?:(?:,| and|, and) an? `\\w+` field)*")
)

const quoted = "(?:'[^']*'|\"[^\"]*\"|`[^`]*`)"

// plain takes Markdown's emphasis and link addresses out of a line.
func plain(line string) string {
	if strings.Contains(line, "**") {
		line = emphasis().ReplaceAllString(line, "$1$2")
	}
	if strings.Contains(line, "](") {
		line = link().ReplaceAllString(line, "$1$2")
	}
	return line
}

// withoutOpener turns "This tool lists projects" into "Lists projects".
func withoutOpener(s string) string {
	if !strings.HasPrefix(s, "This ") {
		return s
	}
	rest := opener().ReplaceAllString(s, "")
	verb, _, _ := strings.Cut(rest, " ")
	if rest == s || verb == "is" || verb == "has" || len(s)-len(rest) <= len("This parameter ") && !strings.HasSuffix(verb, "s") {
		return s
	}
	return capitalized(rest)
}

// withoutPuffery drops the adjectives and adverbs that only praise.
func withoutPuffery(s string, cues cue) string {
	if cues&praise == 0 && !strings.Contains(s, "omprehensive") {
		return s
	}
	edited := puffery().ReplaceAllStringFunc(s, func(match string) string {
		parts := puffery().FindStringSubmatch(match)
		article, letter := parts[1], parts[2]
		switch {
		case article == "":
			return letter
		case strings.EqualFold(article, "the"):
			return article + " " + letter
		case strings.ContainsAny(letter, "aeioAEIO"):
			return article[:1] + "n " + letter
		}
		return article[:1] + " " + letter
	})
	if edited[0] != s[0] {
		return capitalized(edited)
	}
	return edited
}

// withoutExtraExamples keeps the first two of a row of quoted examples, unless the others show a format.
func withoutExtraExamples(s string, cues cue) string {
	if cues&example == 0 && !strings.Contains(s, "such as") {
		return s
	}
	return examples().ReplaceAllStringFunc(s, func(match string) string {
		kept := examples().FindStringSubmatch(match)[1]
		if dropped := match[len(kept):]; cuesOf(dropped)&measure != 0 || strings.ContainsAny(dropped, ":=<>@*") {
			return match
		}
		return kept
	})
}

// withoutDefault drops "default is 600" where the schema says the same.
func withoutDefault(s, value string) string {
	if !strings.Contains(s, "efault") {
		return s
	}
	at := defaultsTo().FindStringSubmatchIndex(s)
	if at == nil || s[at[2]:at[3]] != cmp.Or(value, "null") {
		return s
	}
	before, after := s[:at[0]], s[at[4]:]
	switch {
	case s[at[0]] == '(' && strings.HasPrefix(after, ")"):
		return strings.TrimSpace(before) + after[1:]
	case before == "":
		return ""
	case s[at[0]] == ',':
		return before + after
	}
	return s
}

// withoutBounds drops "(min 1, max 100)" where the schema says the same.
func withoutBounds(s, least, most string) string {
	for range 2 {
		m := bounds().FindStringSubmatch(s)
		if m == nil || strings.EqualFold(m[2], "min") && m[3] != least || strings.EqualFold(m[2], "max") && m[3] != most {
			break
		}
		s = withoutAside(s, m[0], m[1], m[4])
	}
	return s
}

// withoutAside takes one of the remarks between brackets out, given the marks on either side of it.
func withoutAside(s, aside, left, right string) string {
	switch {
	case left == "(" && right == ")":
		return strings.Replace(s, " "+aside, "", 1)
	case left == "(":
		return strings.Replace(s, aside, left, 1)
	}
	return strings.Replace(s, aside, right, 1)
}

// withoutArticles drops "the", "a" and "an" from the middle of a sentence, except inside quotes.
func withoutArticles(s string) string {
	if strings.Count(s, `"`)%2 == 1 {
		return s // a quotation runs over several sentences
	}
	return articles().ReplaceAllStringFunc(s, func(match string) string {
		if match[0] == ' ' {
			return match[strings.LastIndexByte(match, ' '):]
		}
		return match
	})
}

// withoutLongExample drops the ", such as ..." that ends a sentence, when it is long and shows no format.
func withoutLongExample(s string) string {
	head, sample, ok := strings.Cut(s, ", such as")
	if !ok || len(sample) < longExample || len(head) < longExample || cuesOf(sample)&vital != 0 || strings.ContainsAny(sample, "`'\"") || strings.Contains(head, "(") {
		return s
	}
	return head + "."
}

// withoutBackquotes unquotes the names that read as code anyway.
func withoutBackquotes(s string) string {
	if !strings.Contains(s, "`") {
		return s
	}
	return codeName().ReplaceAllString(s, "$1$2")
}

// withoutLiterals drops sample objects, and the fields that they have, where the schema spells out their shape.
func withoutLiterals(s string) string {
	if strings.Contains(s, "each object") {
		s = shapeOf().ReplaceAllString(s, "")
	}
	var b strings.Builder
	for strings.Contains(s, "{") {
		at := literalFor().FindStringIndex(s)
		if at == nil {
			break
		}
		end := at[1] - 1 + enclosed(s[at[1]-1:])
		literal := s[at[1]-1 : end]
		if !strings.Contains(literal, "{") || cuesOf(literal)&measure != 0 || strings.Contains(s[at[0]:at[1]], "(") {
			b.WriteString(s[:at[1]])
			s = s[at[1]:]
			continue
		}
		b.WriteString(s[:at[0]])
		s = s[end:]
	}
	return b.String() + s
}

// withoutType drops the opening words that say what the schema's type does.
func withoutType(s, kind string) string {
	prefixes := []string{"The ", "An ", "A "}
	switch kind {
	case "boolean":
		prefixes = append(prefixes, "Whether to ", "Whether or not to ", "If true, ", "When true, ")
	case "array":
		prefixes = append(prefixes, "Array of ", "List of ")
	}
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s, prefix); ok && rest != "" && !strings.Contains(rest, " is ") {
			s = capitalized(rest)
		}
	}
	return s
}

// capitalized starts s with a capital, unless its first word is spelled like code.
func capitalized(s string) string {
	word, _, _ := strings.Cut(s, " ")
	if word == "" || strings.ContainsFunc(strings.TrimRight(word, ".,:"), func(r rune) bool { return !unicode.IsLower(r) && r != '-' }) {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}
