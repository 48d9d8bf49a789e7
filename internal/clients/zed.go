package clients

import (
	"cmp"
	"path/filepath"
	"strings"

	"scrimp/internal/config"
	"scrimp/internal/rawjson"
)

func zed() *Client {
	return &Client{
		Name: "zed", Title: "Zed", InfoNames: []string{"Zed"},
		files: func(r *reading) []File {
			folder := filepath.Join(r.xdgConfig(), "zed")
			switch r.OS {
			case "darwin":
				folder = filepath.Join(r.Home, ".config", "zed")
			case "windows":
				folder = filepath.Join(r.appData(), "Zed")
			}
			return append(r.projectFiles("context_servers", ".zed/settings.json"), userFile("context_servers", folder, "settings.json"))
		},
		server: func(f *fields) config.Server {
			if f.Get("command").Kind() == '{' { // the older form
				return config.Server{Command: f.text("command.path"), Args: f.texts("command.args"), Env: f.env("command.env"), Disabled: f.isFalse("enabled")}
			}
			s := f.common()
			if s.Command == "" && s.URL == "" {
				f.elsewhere = "an extension of Zed provides it"
			}
			return s
		},
		rules: zedRules,
	}
}

// zedRules reads the tools that the default profile turns off, and the
// permissions of tools, which it names mcp:SERVER:TOOL.
func zedRules(r *reading) {
	actions := map[string]Action{"allow": Allow, "confirm": Ask, "deny": Deny}
	for _, file := range r.weakestFirst() {
		add := func(action Action, server, tool string) {
			if action == Allow && file.Scope == ScopeProject {
				return
			}
			r.addRuleFor(action, "mcp:"+server+":"+tool, file.Path, toolOf(server, tool))
		}
		agent := r.document(file.Path).Object("agent")
		for _, m := range agent.Object("tool_permissions").Object("tools") {
			name, action := strings.SplitN(m.Name, ":", 3), actions[rawjson.AsObject(m.Value).Text("default")]
			if len(name) == 3 && name[0] == "mcp" && action != "" {
				add(action, name[1], name[2])
			}
		}
		profile := cmp.Or(agent.Text("default_profile"), "write")
		for _, server := range agent.Object("profiles").Object(profile).Object("context_servers") {
			for _, tool := range rawjson.AsObject(server.Value).Object("tools") {
				if tool.Value.Kind() == 'f' {
					add(Deny, server.Name, tool.Name)
				}
			}
		}
	}
}
