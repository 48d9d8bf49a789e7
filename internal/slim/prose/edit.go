package prose

import (
	"cmp"
	"regexp"
	"slices"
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
	puffery    = pattern(`(?i)\b(?:(an?|the) )?(?:(?:powerful|seamless(?:ly)?|effortless(?:ly)?|amazing|revolutionary|blazing(?:ly)?[- ]fast|lightning[- ]fast|world-class|best-in-class|industry-leading|cutting-edge|state-of-the-art|enterprise-grade|award-winning)(?:,| and)? )+(\pL)`)
	optionally = pattern(`(?i)^optional[.:]? |, optional\b| \(optional\)|\boptional(?:,| -) `)
	defaultsTo = pattern(`(?i)(?:^|,? |\()(?:the )?default(?: value)?(?:s to| is|:| =)? (?:boolean )?['"` + "`" + `]?([^\s'"` + "`" + `()]*[^\s'"` + "`" + `().,;])['"` + "`" + `]?(?: if not (?:specified|provided))?(\)|\.?$)`)
	literalFor = pattern(`(?i),? \(?(?:such as|for example|e\.g\.|like)[,:]? (?:when )?[\[{]`)
	examples   = pattern(`(?i)((?:such as|for example|examples?|e\.g\.)[,:]? ` + quoted + `, ` + quoted + `)(?:(?:,|,? or|,? and) ` + quoted + `)+(?:,? etc\b)?`)
	preamble   = pattern(`^(?:The following values are supported|Allowed values|Possible values|Valid values(?: include| are)?): (.* - )`)
	bounds     = pattern(`(?i)(, |\()(min|max|default)(?:imum)?:? (\d+)(, |\))`)
	limitsOnly = pattern(`(?i)^(?:the )?(default|maximum|minimum|max|min)(?: value)?(?: is|:) (\d+)(?: and (?:the )?(default|maximum|minimum) is (\d+))?\.?$`)
	articles   = pattern(`\B` + quoted + "|`[^`]*`| a (?:lot|few|little|time|result)\\b| the (?:same|only)\\b| the | an? [a-z]{3}")
	// Each of these loses the words that it captures.
	padding = pattern(`(?i)^use (this tool |this )(?:when|for|to|after|before|if)\b|\b(in order )to\b|\bdefaults? (?:to|is) [^.,;()]+?( (?:if|when) (?:not provided|not specified|omitted))\b|\b(please )|\bthe (specified |provided |given )[a-z]`)
	// Examples that are plain numbers show no format.
	numberExamples = pattern(`, such as,? \[?[\d., ]*\d(?:,? or [\d.]*\d)?\]?(\.?)$`)
	lastRemark     = pattern(`, (?:such as|either|can be|one of),? .*[^.]`)
	limitAside     = pattern(`(?i)\((?:max|min|default)[^()]*\)`)
	aside          = pattern(` \([^()]*\)`)
	// firstSample finds the first of some examples of a syntax.
	firstSample = pattern(`^(?i:examples?|for example|e\.g\.)[,:]? (?:` + quoted + `[,;] )*?(` + "'[^']*\\w[:=][^/ ][^']*'|\"[^\"]*\\w[:=][^/ ][^\"]*\"|`[^`]*\\w[:=][^/ ][^`]*`" + `)`)
	codeName    = pattern("(^|[ (])`([a-z]+(?:[A-Z_]\\w+))`")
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
	if cues&praise == 0 {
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
	if cues&(danger|rule) != 0 || cues&example == 0 && !strings.Contains(s, "such as") {
		return s
	}
	return examples().ReplaceAllStringFunc(s, func(match string) string {
		kept := examples().FindStringSubmatch(match)[1]
		if dropped := match[len(kept):]; cuesOf(dropped)&(measure|notation) != 0 || strings.ContainsAny(dropped, ":=<>@*{") {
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
func withoutBounds(s, least, most, usual string) string {
	inSchema := func(word, number string) bool {
		return word == "" || number == map[string]string{"min": least, "max": most, "def": usual}[strings.ToLower(word[:3])]
	}
	if m := limitsOnly().FindStringSubmatch(s); m != nil && inSchema(m[1], m[2]) && inSchema(m[3], m[4]) {
		return ""
	}
	for from, tries := 0, 3; tries > 0; tries-- {
		m := bounds().FindStringSubmatch(s[from:])
		if m == nil {
			break
		}
		if inSchema(m[2], m[3]) {
			s = withoutAside(s, m[0], m[1], m[4])
			from = min(from, len(s))
		} else {
			from += strings.Index(s[from:], m[0]) + 1
		}
	}
	return strings.Replace(s, " ("+least+"-"+most+")", "", 1)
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

// idioms are the words that mean something else without their article.
var idioms = wordSet("lot few little time result same only")

// withoutPadding drops the words of a stock phrase that it can do without.
func withoutPadding(s string) string {
	for _, m := range slices.Backward(padding().FindAllStringSubmatchIndex(s, -1)) {
		group := 2 + slices.IndexFunc(m[2:], func(at int) bool { return at >= 0 })
		if s = s[:m[group]] + s[m[group+1]:]; m[group] == 0 {
			s = capitalized(s)
		}
	}
	return s
}

// withoutArticles drops "the", "a" and "an" from the middle of a sentence, except inside quotes.
func withoutArticles(s string) string {
	if strings.Count(s, `"`)%2 == 1 {
		return s // a quotation runs over several sentences
	}
	return articles().ReplaceAllStringFunc(s, func(match string) string {
		if match[0] == ' ' && !idioms()[match[strings.LastIndexByte(match, ' ')+1:]] {
			return match[strings.LastIndexByte(match, ' '):]
		}
		return match
	})
}

// withoutLongExample drops the ", such as ..." that ends a sentence, when it is long and shows no format.
func withoutLongExample(s string, longest int) string {
	head, sample, ok := strings.Cut(s, ", such as")
	if !ok || len(sample) <= longest || strings.Count(head, " ") < 6 || cuesOf(sample)&vital != 0 || Warns(head) || strings.ContainsAny(sample, "`'\"") || strings.Contains(head, "(") {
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
		for _, joint := range []string{" or [", ", or [", " or {", ", or {"} {
			if strings.HasPrefix(s[end:], joint) {
				end += len(joint) - 1 + enclosed(s[end+len(joint)-1:])
			}
		}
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

// withoutType drops the opening words that go without saying of a parameter of that type.
func withoutType(s, kind string) string {
	prefixes := []string{"If provided, ", "If supplied, ", "If specified, ", "When provided, ", "The ", "An ", "A "}
	switch kind {
	case "boolean":
		prefixes = append(prefixes, "Whether to ", "Whether or not to ", "If true, ", "When true, ", "Whether ", "The ")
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
	if word == "" || strings.ContainsFunc(strings.TrimRight(word, ".,:"), func(r rune) bool { return !unicode.IsLower(r) && r != '-' && r != '\'' }) {
		return s
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}
