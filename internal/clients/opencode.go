package clients

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"scrimp/internal/config"
	"scrimp/internal/rawjson"
)

func openCode() *Client {
	return &Client{
		Name: "opencode", Title: "OpenCode", InfoNames: []string{"opencode"}, ResultLimit: 12_500,
		files: func(r *reading) []File {
			managed, user := r.system("opencode", "opencode", "ProgramData/opencode"), filepath.Join(r.xdgConfig(), "opencode")
			files := []File{managedFile("mcp", managed, "opencode.jsonc"), managedFile("mcp", managed, "opencode.json")}
			files = append(files, r.projectFiles("mcp", ".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc", "opencode.json")...)
			if custom := r.env("OPENCODE_CONFIG"); custom != "" {
				files = append(files, userFile("mcp", custom))
			}
			return append(files, userFile("mcp", user, "opencode.jsonc"), userFile("mcp", user, "opencode.json"), userFile("mcp", user, "config.json"))
		},
		server: func(f *fields) config.Server {
			words := f.texts("command")
			f.Object = f.Without("command")
			s := f.common()
			if len(words) > 0 {
				s.Command, s.Args = words[0], words[1:]
			}
			s.Env = f.env("environment")
			s.OAuth = f.oauth("oauth", "clientId", "clientSecret")
			s.StartupTimeoutSeconds = f.number("timeout") / 1000
			return s
		},
		variables: syntax{`\{((?:env|file):[^}]+)\}`, func(inside string, e *Entry) Variable {
			if path, ok := strings.CutPrefix(inside, "file:"); ok {
				return fileVariable(path, e)
			}
			return envOrEmpty(strings.TrimPrefix(inside, "env:"))
		}},
		overlays: true,
		prefix:   func(server string) string { return LegalName(server) + "_" },
		rules:    openCodeRules,
	}
}

// openCodeRules reads "permission", and the older "tools" that it overrides.
func openCodeRules(r *reading) {
	for _, file := range r.weakestFirst() {
		add := func(action Action, glob string) {
			// A project's file may tighten the user's rules, and loosen only its own.
			if slices.Contains([]Action{Allow, Ask, Deny}, action) {
				r.addRuleFor(action, glob, file.Path, func(e *Entry) []string {
					if action != Deny && file.Scope == ScopeProject && e.File.Scope != ScopeProject && !r.TrustProject {
						return nil
					}
					return remainders(glob, r.Client.prefix(e.Name))
				})
			}
		}
		doc := r.document(file.Path)
		for _, m := range doc.Object("tools") {
			add(map[bool]Action{true: Allow, false: Deny}[m.Value.Kind() == 't'], m.Name)
		}
		add(Action(doc.Text("permission")), "*")
		for _, m := range doc.Object("permission") {
			action, _ := rawjson.Unquote(m.Value)
			add(Action(cmp.Or(action, rawjson.AsObject(m.Value).Text("*"))), m.Name)
		}
	}
}
