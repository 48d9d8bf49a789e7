package install

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"scrimp/internal/config"
	"scrimp/internal/edit"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

const (
	diffContext = 2   // lines
	diffWidth   = 400 // characters of a line: a minified file is one line of megabytes
)

// diff shows the change. People paste it into bug reports, so its secrets are masked.
func (c *Change) diff() string {
	before, after := edit.Text(c.before), edit.Text(c.after)
	from, to := c.Path, c.Path
	if c.before == nil {
		from = "/dev/null"
	}
	if c.after == nil {
		to = "/dev/null"
	}
	text, _ := udiff.ToUnified(from, to, before, udiff.Lines(before, after), diffContext)
	// Lines around an edit may hold the secrets of other settings.
	setting := regexp.MustCompile(`([\w-]+)("?\s*[:=]\s*)("(?:[^"\\\n]|\\.)+"|'[^'\n]+')`)
	var out strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") {
			line = setting.ReplaceAllStringFunc(c.secrets.Redact(line), func(pair string) string {
				if m := setting.FindStringSubmatch(pair); config.LooksSecret(m[1]) && !strings.HasSuffix(m[1], "_env_var") && !standsIn(m[3]) {
					return m[1] + m[2] + `"[hidden]"`
				}
				return pair
			})
		}
		out.WriteString(safetext.Cut(strings.TrimRight(line, "\r\n"), diffWidth) + "\n")
	}
	return out.String()
}

// standsIn reports whether text only names a secret: it ends in a variable with no default, or is masked.
func standsIn(text string) bool {
	return regexp.MustCompile(`^["']?(\w+ ?)?(\$?\{[\w:./~-]*\w(:-)?\}|\$[A-Z_]+|\[[\w -]+\])["']?$`).MatchString(text) && !regexp.MustCompile(`:-[^}]`).MatchString(text)
}

// learnSecrets notes what to mask of the servers in a file.
func (c *Change) learnSecrets(servers []*Server) {
	for _, s := range servers {
		c.learnSecretsIn(s.entry.Raw.JSON())
	}
}

func (c *Change) learnSecretsOf(r record) {
	c.learnSecretsIn(r.Before)
	c.learnSecretsIn(r.After)
}

// learnSecretsIn reads an entry of any client, so it goes by shape: a list is a
// command line, an object holds variables or headers, and a string may be a URL.
func (c *Change) learnSecretsIn(entry rawjson.Value) {
	s := config.Server{Env: config.Env{}}
	for _, m := range rawjson.AsObject(entry) {
		text, _ := rawjson.Unquote(m.Value)
		switch values := rawjson.AsObject(m.Value); {
		case m.Name == "command" && values != nil:
			c.learnSecretsIn(m.Value)
		case m.Name == "command" || m.Name == "args":
			s.Args = append(s.Args, telling(texts(m.Value))...)
		case strings.Contains(text, "://"):
			s.Args = append(s.Args, text)
		case m.Name != codexEnvHeaders:
			for _, name := range keysOf(values) {
				s.Env[name] = config.EnvValue{Text: values.Text(name)}
			}
		}
	}
	for _, secret := range (&config.Expanded{Server: s}).Secrets() {
		if !standsIn(secret.Text) && strings.Contains(string(entry), secret.Text) && !slices.ContainsFunc(c.secrets, func(have safetext.Secret) bool { return have.Text == secret.Text }) {
			c.secrets = append(c.secrets, safetext.Secret{Label: "hidden", Text: secret.Text})
		}
	}
}

// telling drops the arguments that are plain words, such as a package's name, unless a flag says that they are secret.
func telling(args []string) []string {
	var kept []string
	for i, arg := range args {
		flagged := i > 0 && strings.HasPrefix(args[i-1], "-") && config.LooksSecret(args[i-1])
		if flagged || strings.HasPrefix(arg, "-") && config.LooksSecret(arg) || strings.ContainsAny(arg, "=:") || strings.ContainsFunc(arg, unicode.IsDigit) {
			kept = append(kept, arg)
		}
	}
	return kept
}
