package install

import (
	"cmp"
	"slices"
	"strings"

	"scrimp/internal/clients"
	"scrimp/internal/edit"
	"scrimp/internal/rawjson"
)

// dialect is how a client's entries are written. Package clients knows how they are read.
type dialect struct {
	env  string // the key of a stdio server's environment
	list bool   // the program and its arguments are one list

	stdio   string   // the "type" of a stdio server
	typed   bool     // every entry has a "type"
	urls    []string // the keys of an address, the usual one first
	headers string
	helper  string

	// passed is the key of a list of variables that servers inherit. Such a
	// client expands nothing, and passes on nothing else.
	passed string
	// inherits says that servers get the client's whole environment.
	inherits bool
	// merges says that an entry adds to one of the same name in another file.
	merges bool
	// only is the key of a list of the only tools that the client loads.
	only string
	// filters says that an entry can switch tools off.
	filters bool
	// mute says that it has ask rules, and cannot put a server's question to the user.
	mute bool
	// switches says that its screens can switch servers and tools off, and keep that in no file of these.
	switches bool
	// timeout is the key of a call's time limit, with its default.
	timeout      string
	usualTimeout float64
	// skills is the folder of its skills, where it takes skills.
	skills func(clients.Machine) string

	// pinned returns the servers that must keep an entry under their name, each with why.
	pinned func(file edit.Doc) map[string]string
	// untouchable returns why a server must stay as it is, or "".
	untouchable func(file edit.Doc, e *clients.Entry) string
}

func dialectOf(client string) dialect {
	d := dialect{env: "env", stdio: "stdio", urls: []string{"url"}, headers: "headers"}
	switch client {
	case "claude-code":
		d.typed, d.helper, d.inherits, d.pinned = true, "headersHelper", true, claudePinned
		d.skills = skillsIn("CLAUDE_CONFIG_DIR", ".claude", "skills")
	case "claude-desktop", "cursor":
		d.switches = true
	case "vscode":
		d.typed, d.switches, d.untouchable = true, true, vscodeUntouchable
	case "codex":
		d.headers, d.helper, d.passed, d.merges = "http_headers", "http_headers_helper", "env_vars", true
		d.only, d.filters, d.timeout, d.usualTimeout = "enabled_tools", true, "tool_timeout_sec", 60
		d.untouchable, d.skills = codexUntouchable, skillsIn("CODEX_HOME", ".codex", "skills")
	case "gemini-cli":
		d.urls, d.only, d.filters, d.pinned = []string{"url", "httpUrl"}, "includeTools", true, geminiPinned
		d.mute, d.timeout, d.usualTimeout = true, "timeout", 600_000
		d.skills = skillsIn("GEMINI_CLI_HOME", "", ".gemini/skills")
	case "windsurf":
		d.urls, d.filters = []string{"serverUrl", "url"}, true
	case "zed":
		d.mute = true
	case "opencode":
		d.env, d.list, d.stdio, d.typed, d.inherits, d.merges = "environment", true, "local", true, true, true
		d.mute, d.timeout, d.usualTimeout, d.untouchable = true, "timeout", 60_000, openCodeUntouchable
		d.skills = skillsIn("XDG_CONFIG_HOME", ".config", "opencode/skills")
	}
	return d
}

func claudePinned(file edit.Doc) map[string]string {
	pinned := map[string]string{}
	for _, project := range rawjson.AsObject(file.Get([]string{"projects"})) {
		for _, name := range texts(rawjson.AsObject(project.Value).Get("disabledMcpServers")) {
			pinned[name] = "it is switched off by name for " + project.Name
		}
	}
	return pinned
}

func geminiPinned(file edit.Doc) map[string]string {
	pinned := map[string]string{}
	for _, name := range texts(file.Get([]string{"mcp", "allowed"})) {
		pinned[name] = "mcp.allowed would shut a gateway out"
	}
	return pinned
}

func vscodeUntouchable(_ edit.Doc, e *clients.Entry) string {
	if e.Raw.Has("dev") {
		return "VS Code watches or debugs it"
	}
	return ""
}

func codexUntouchable(_ edit.Doc, e *clients.Entry) string {
	if e.Raw.Has("scopes") || e.Raw.Has("oauth_resource") {
		return "its login is held by Codex"
	}
	return ""
}

// openCodeUntouchable leaves alone a server whose rules differ by agent, since scrimp cannot tell which agent calls.
func openCodeUntouchable(file edit.Doc, e *clients.Entry) string {
	for _, agent := range rawjson.AsObject(file.Get([]string{"agent"})) {
		settings := rawjson.AsObject(agent.Value)
		for _, rule := range slices.Concat(settings.Object("tools"), settings.Object("permission")) {
			if strings.HasPrefix(rule.Name, e.Name+"_") || strings.HasPrefix(rule.Name, e.Name+"*") {
				return "the agent " + agent.Name + " has rules of its own for it"
			}
		}
	}
	return ""
}

// line returns an entry's program and arguments as written.
func (d dialect) line(entry rawjson.Object) []string {
	switch command := entry.Get("command"); command.Kind() {
	case '[':
		return texts(command)
	case '{': // Zed's older form
		nested := rawjson.AsObject(command)
		return append([]string{nested.Text("path")}, texts(nested.Get("args"))...)
	}
	return append([]string{entry.Text("command")}, texts(entry.Get("args"))...)
}

// withLine is the reverse of line.
func (d dialect) withLine(entry rawjson.Object, line []string) rawjson.Object {
	program, args := rawjson.Quote(line[0]), listOrNil(line[1:])
	switch {
	case d.list:
		return entry.With("command", rawjson.Marshal(line))
	case entry.Get("command").Kind() == '{':
		return entry.With("command", entry.Object("command").With("path", program).With("args", args).JSON())
	}
	return entry.With("command", program).With("args", args)
}

func (d dialect) environment(entry rawjson.Object) rawjson.Object {
	if entry.Get("command").Kind() == '{' {
		entry = entry.Object("command")
	}
	return entry.Object(d.env)
}

// withEnvironment is the reverse of environment. It leaves an empty one out, unless it was empty before.
func (d dialect) withEnvironment(entry, env rawjson.Object) rawjson.Object {
	switch {
	case len(env) == 0 && len(d.environment(entry)) == 0:
		return entry
	case entry.Get("command").Kind() == '{':
		return entry.With("command", entry.Object("command").With(d.env, objectOrNil(env)).JSON())
	}
	return entry.With(d.env, objectOrNil(env))
}

// withPassed adds variables to those that an entry's process inherits.
func (d dialect) withPassed(entry rawjson.Object, variables []clients.Variable) rawjson.Object {
	list := entry.Array(d.passed)
	for _, v := range variables {
		if !slices.ContainsFunc(list, func(item rawjson.Value) bool {
			name, _ := rawjson.Unquote(item)
			return cmp.Or(name, rawjson.AsObject(item).Text("name")) == v.Name
		}) {
			list = append(list, rawjson.Quote(v.Name))
		}
	}
	if d.passed == "" || len(list) == 0 {
		return entry
	}
	return entry.With(d.passed, rawjson.Array(list...))
}
