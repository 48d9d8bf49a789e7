package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scrimp/internal/config"
	"scrimp/internal/home"
)

// Inside is what stands behind an entry that runs scrimp.
type Inside struct {
	Style      Style
	Servers    []*config.Server // as they are started without scrimp in front
	Deny, Ask  []string         // the rules of Config
	ConfigFile string           // where the servers are; empty when the entry carries its own
	Config     *config.Config   // as serve reads it; nil when the entry carries its server
}

// Load reads the config of an entry with these flags. The usual config may be absent.
func (f *Flags) Load(dirs home.Dirs) (*config.Config, error) {
	if f.Config != "" && f.For == "" {
		return config.Load(f.Config)
	}
	usual, err := config.Load(dirs.ConfigFile())
	if errors.Is(err, fs.ErrNotExist) {
		usual, err = config.Default(), nil
	}
	if err != nil || f.Config == "" {
		return usual, err
	}
	return config.Overlay(usual, f.Config)
}

// Open sees through a client's entry, whose strings are in scrimp's syntax for
// variables. It returns nil for an entry that does not run scrimp.
func Open(entry *config.Server) (*Inside, error) {
	f := Parse(entry.Command, entry.Args)
	if f == nil {
		return nil, nil
	}
	if f.Carries() {
		server := f.Server(entry)
		// serve expands what the client leaves in these, as Codex leaves everything.
		unescape := strings.NewReplacer(config.Literal("${"), "${").Replace
		server.URL, server.HeadersHelper = unescape(server.URL), unescape(server.HeadersHelper)
		for name, value := range server.Headers {
			server.Headers[name] = unescape(value)
		}
		if _, err := server.Check(); err != nil {
			return &Inside{Style: InPlace}, fmt.Errorf("it has --remote, but no %s in its environment", URLVar)
		}
		return &Inside{Style: InPlace, Servers: []*config.Server{server}}, nil
	}

	var expander config.Expander
	f.Config = expander.Expand(f.Config)
	in := &Inside{Style: Gateway}
	if f.Only != "" {
		in.Style = InPlace
	}
	dirs, err := home.Find()
	if root := entry.Env[HomeVar].Text; root != "" {
		dirs, err = home.In(expander.Expand(root)), nil
	}
	if err != nil {
		return in, err
	}
	in.ConfigFile = cmp.Or(f.Config, dirs.ConfigFile())
	cfg, err := f.Load(dirs)
	if err != nil {
		return in, err
	}
	in.Config = cfg
	in.Deny, in.Ask = cfg.Deny, cfg.Ask
	for _, s := range cfg.Servers {
		if f.Only == "" || f.Only == s.Name {
			FillIn(s, entry.Env)
			s.Held, s.Disabled = entry.Held, s.Disabled || entry.Disabled
			in.Servers = append(in.Servers, s)
		}
	}
	return in, nil
}

// FillIn puts back what a gateway's entry forwards for the client to expand.
func FillIn(s *config.Server, env config.Env) {
	var pairs []string
	for name, value := range env {
		if strings.HasPrefix(name, VarPrefix) {
			pairs = append(pairs, "${"+name+"}", value.Text)
		}
	}
	fill := strings.NewReplacer(pairs...).Replace
	s.Command, s.Cwd, s.EnvFile, s.URL = fill(s.Command), fill(s.Cwd), fill(s.EnvFile), fill(s.URL)
	for i, arg := range s.Args {
		s.Args[i] = fill(arg)
	}
	for name, value := range s.Env {
		s.Env[name] = config.EnvValue{Text: fill(value.Text), Unset: value.Unset}
	}
	for name, value := range s.Headers {
		s.Headers[name] = fill(value)
	}
}

// Server returns the server that an entry with these flags carries. It keeps
// the entry's other settings.
func (f *Flags) Server(entry *config.Server) *config.Server {
	s := *entry
	s.Name, s.InPlace = cmp.Or(entry.Name, f.Only), true
	f.Adjust(&s)
	if len(f.Command) > 0 {
		s.Type, s.URL, s.Command, s.Args = config.Stdio, "", f.Command[0], f.Command[1:]
		s.Env = maps.Clone(entry.Env)
		delete(s.Env, HomeVar)
		return &s
	}
	s.Type, s.Command, s.Args, s.Env = config.Transport(f.Remote), "", nil, nil
	if f.Remote == AutoTransport {
		s.Type = ""
	}
	s.URL, s.HeadersHelper = entry.Env[URLVar].Text, entry.Env[HelperVar].Text
	s.Headers = map[string]string{}
	for _, variable := range slices.Sorted(maps.Keys(entry.Env)) {
		if name, value, ok := Header(variable, entry.Env[variable].Text); ok {
			s.Headers[name] = value
		}
	}
	return &s
}

// Adjust gives a server the settings that the flags have for it.
func (f *Flags) Adjust(s *config.Server) {
	s.Trim = s.Trim || f.Trim
	if f.Cap != InheritCap {
		s.MaxOutputTokens = &f.Cap
	}
}

// HeaderVar returns the variable that carries a remote server's nth header, from 1.
func HeaderVar(n int, name, value string) (variable, text string) {
	return HeaderPrefix + strconv.Itoa(n), name + ": " + value
}

// Header is the reverse of HeaderVar.
func Header(variable, text string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(text, ":")
	return name, strings.TrimPrefix(value, " "), ok && strings.HasPrefix(variable, HeaderPrefix)
}
