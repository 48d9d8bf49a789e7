package install

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json/jsontext"

	"scrimp/internal/config"
	"scrimp/internal/edit"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
	"scrimp/internal/wrap"
)

const (
	diffContext = 2   // lines
	diffWidth   = 400 // characters of a line
)

// Hidden stands for a secret in a diff.
const Hidden = "[hidden]"

// diff shows the change. People paste it into bug reports, so its secrets are masked.
func (c *Change) diff() string {
	before, after := c.shown(c.before), c.shown(c.after)
	from, to := c.Path, c.Path
	if c.before == nil {
		from = "/dev/null"
	}
	if c.after == nil {
		to = "/dev/null"
	}
	text, _ := udiff.ToUnified(from, to, before, udiff.Lines(before, after), diffContext)
	secrets := slices.DeleteFunc(c.secrets(), func(s safetext.Secret) bool { return !strings.Contains(text, s.Text) })
	// Lines around an edit may hold the secrets of other settings.
	setting := regexp.MustCompile(`([\w-]+)("?\s*[:=]\s*)("(?:[^"\\\n]|\\.)+"|'[^'\n]+')`)
	var out strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") {
			line = setting.ReplaceAllStringFunc(secrets.Redact(line), func(pair string) string {
				if m := setting.FindStringSubmatch(pair); config.LooksSecret(m[1]) && !strings.HasSuffix(m[1], "_env_var") && !standsIn(m[3]) {
					return m[1] + m[2] + `"` + Hidden + `"`
				}
				return pair
			})
		}
		out.WriteString(safetext.Cut(strings.TrimRight(line, "\r\n"), diffWidth) + "\n")
	}
	return out.String()
}

// shown returns a file's text for a diff. JSON that is all on one line is spread out.
func (c *Change) shown(data []byte) string {
	text := edit.Text(data)
	spread := rawjson.Value(text)
	if c.before != nil && !strings.Contains(strings.TrimSpace(edit.Text(c.before)), "\n") && spread.Indent(jsontext.WithIndent("  ")) == nil {
		return string(spread) + "\n"
	}
	return text
}

// standsIn reports whether text only names a secret: it ends in a variable with no default, or is masked.
func standsIn(text string) bool {
	return regexp.MustCompile(`^["']?(\w+ ?)?(\$?\{[\w:./~-]*\w(:-)?\}|\$[A-Z_]+|\[[\w -]+\])["']?$`).MatchString(text) && !regexp.MustCompile(`:-[^}]`).MatchString(text)
}

// secrets returns those of every server in the file, before the change and after.
func (c *Change) secrets() safetext.Secrets {
	texts := map[string]bool{}
	var walk func(rawjson.Value)
	walk = func(v rawjson.Value) {
		object := rawjson.AsObject(v)
		if slices.ContainsFunc([]string{"command", "path", "url", "httpUrl", "serverUrl"}, object.Has) {
			for _, secret := range secretsOf(object) {
				texts[secret.Text] = true
			}
		}
		for _, m := range object {
			walk(m.Value)
		}
	}
	for _, data := range [][]byte{c.before, c.after} {
		if doc, err := edit.Parse(c.Path, data); err == nil {
			walk(doc.Get(nil))
		}
	}
	var all safetext.Secrets
	for _, text := range slices.Sorted(maps.Keys(texts)) {
		if !standsIn(text) {
			all = append(all, safetext.Secret{Label: strings.Trim(Hidden, "[]"), Text: text})
		}
	}
	return all.LongestFirst()
}

// secretsOf reads an entry of any client, so it goes by shape: a list is a
// command line, an object holds variables or headers, and a string may be a URL.
func secretsOf(entry rawjson.Object) safetext.Secrets {
	s := config.Server{Env: config.Env{}}
	for _, m := range entry {
		text, _ := rawjson.Unquote(m.Value)
		switch values := rawjson.AsObject(m.Value); {
		case m.Name == "command" || m.Name == "args":
			s.Args = append(s.Args, telling(texts(m.Value))...)
		case strings.Contains(text, "://"):
			s.Args = append(s.Args, text)
		case m.Name != codexEnvHeaders:
			for _, name := range keysOf(values) {
				value := values.Text(name)
				if header, rest, ok := wrap.Header(name, value); ok {
					name, value = header, rest
				}
				s.Env[name] = config.EnvValue{Text: value}
			}
		}
	}
	return (&config.Expanded{Server: s}).OwnSecrets()
}

// telling returns the arguments that may be secret. It drops plain words, paths
// and the name of a package to run, unless a flag says that they are secret.
func telling(args []string) []string {
	var kept []string
	for i, arg := range args {
		previous := ""
		if i > 0 {
			previous = args[i-1]
		}
		name, value, paired := strings.Cut(arg, ":")
		switch {
		case strings.HasPrefix(previous, "-") && config.LooksSecret(previous), strings.HasPrefix(arg, "-") && config.LooksSecret(arg):
		case previous == "-y" || previous == "--only" || previous == "--env" && !strings.Contains(arg, "="):
			continue
		case paired && (len(name) == 1 || standsIn(strings.TrimSpace(value))): // a path on Windows, or a header
			continue
		case !strings.ContainsAny(arg, "=:") && !strings.ContainsFunc(arg, unicode.IsDigit):
			continue
		}
		kept = append(kept, arg)
	}
	return kept
}
