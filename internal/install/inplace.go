package install

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/rawjson"
	"scrimp/internal/surface"
	"scrimp/internal/wrap"
)

// launcher is how the entries of one file start scrimp.
type launcher struct {
	client  string
	command string
	config  string // --config, or empty
	home    string // SCRIMP_HOME, or empty
	// folders are the variables that move scrimp's or the client's folders for this user.
	folders []clients.Variable
}

// start makes an entry run scrimp with these flags and more variables.
func (d dialect) start(entry rawjson.Object, l launcher, flags wrap.Flags, more rawjson.Object) rawjson.Object {
	flags.For, flags.Config = l.client, cmp.Or(flags.Config, l.config)
	entry = d.withLine(entry, append([]string{l.command}, flags.Args()...))
	env := append(d.environment(entry), more...)
	if l.home != "" && !env.Has(wrap.HomeVar) {
		env = env.With(wrap.HomeVar, rawjson.Quote(l.home))
	}
	return d.withPassed(d.withEnvironment(entry, env), l.folders)
}

// flags returns what an entry says to scrimp, or nil when it does not run it.
func (d dialect) flags(entry rawjson.Object) *wrap.Flags {
	line := d.line(entry)
	if len(line) == 0 {
		return nil
	}
	return wrap.Parse(line[0], line[1:])
}

// wrapped returns an entry that reaches its server through serve --only. With
// paged false, its results are never capped.
func (d dialect) wrapped(entry rawjson.Object, e *clients.Entry, l launcher, paged bool) rawjson.Object {
	flags := wrap.Flags{Only: e.Server.Name, Trim: true, Cap: wrap.InheritCap}
	if !paged {
		flags.Cap = 0
	} else if only := texts(entry.Get(d.only)); d.only != "" && len(only) > 0 && !slices.Contains(only, surface.GetMore) {
		entry = entry.With(d.only, rawjson.Marshal(append([]string{surface.GetMore}, only...)))
	}
	if !e.Server.Remote() {
		flags.Command = d.line(entry)
		flags.Env = slices.DeleteFunc(keysOf(d.environment(entry)), func(name string) bool { return strings.ContainsAny(name, `,"`) || name == "" })
		return d.start(entry, l, flags, nil)
	}

	s := e.Translate(func(v clients.Variable) string {
		if d.passed != "" {
			return v.Scrimp
		}
		return v.Written
	})
	flags.Remote = cmp.Or(string(s.Type), wrap.AutoTransport)
	env := rawjson.Object{{Name: wrap.URLVar, Value: rawjson.Quote(s.URL)}}
	for i, name := range slices.Sorted(maps.Keys(s.Headers)) {
		variable, text := wrap.HeaderVar(i+1, name, s.Headers[name])
		env = env.With(variable, rawjson.Quote(text))
	}
	if s.HeadersHelper != "" {
		env = env.With(wrap.HelperVar, rawjson.Quote(s.HeadersHelper))
	}
	if d.typed || entry.Has("type") {
		entry = entry.With("type", rawjson.Quote(d.stdio))
	}
	entry = entry.Without(d.urls...).Without(d.headers, d.helper, "oauth", codexBearer, codexEnvHeaders)
	return d.withPassed(d.start(entry, l, flags, env), e.Variables)
}

// The keys in which Codex names the variables of headers.
const codexBearer, codexEnvHeaders = "bearer_token_env_var", "env_http_headers"

// unwrapped is the reverse of wrapped, for an entry that may have been edited
// since. The original, if known, settles which of a client's keys holds the
// address. An entry that carries no server comes back as it is.
func (d dialect) unwrapped(entry, original rawjson.Object) rawjson.Object {
	flags := d.flags(entry)
	if flags == nil || !flags.Carries() {
		return entry
	}
	if only := texts(entry.Get(d.only)); len(only) > 1 && only[0] == surface.GetMore {
		entry = entry.With(d.only, rawjson.Marshal(only[1:]))
	}
	env := d.environment(entry).Without(wrap.HomeVar)
	if len(flags.Command) > 0 {
		return d.withEnvironment(d.withLine(entry, flags.Command), env)
	}

	entry = entry.Without("command", "args", d.env, d.passed)
	key := d.urls[0]
	if i := slices.IndexFunc(d.urls, original.Has); i >= 0 {
		key = d.urls[i]
	} else if slices.Contains(d.urls, "httpUrl") && flags.Remote == string(config.StreamableHTTP) && !entry.Has("type") {
		key = "httpUrl"
	}
	switch {
	case !entry.Has("type"):
	case d.list:
		entry = entry.With("type", rawjson.Quote("remote"))
	default:
		entry = entry.With("type", rawjson.Quote(strings.Replace(flags.Remote, wrap.AutoTransport, "http", 1)))
	}
	entry = entry.With(key, asWritten(env.Text(wrap.URLVar)))
	for _, m := range env {
		if name, value, ok := wrap.Header(m.Name, env.Text(m.Name)); ok {
			entry = d.withHeader(entry, name, value)
		}
	}
	if d.helper != "" {
		entry = entry.With(d.helper, env.Get(wrap.HelperVar))
	}
	return entry
}

func (d dialect) withHeader(entry rawjson.Object, name, value string) rawjson.Object {
	key := d.headers
	if m := regexp.MustCompile(`^(Bearer )?\$\{(\w+)(?::-)?\}$`).FindStringSubmatch(value); m != nil && d.passed != "" {
		if m[1] != "" {
			return entry.With(codexBearer, rawjson.Quote(m[2]))
		}
		key, value = codexEnvHeaders, m[2]
	}
	return entry.With(key, entry.Object(key).With(name, asWritten(value)).JSON())
}

// asWritten undoes config.Literal.
func asWritten(text string) rawjson.Value {
	return rawjson.Quote(strings.ReplaceAll(text, "$${", "${"))
}
