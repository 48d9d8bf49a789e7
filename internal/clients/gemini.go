package clients

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"scrimp/internal/config"
	"scrimp/internal/rawjson"
)

func geminiCLI() *Client {
	return &Client{
		Name: "gemini-cli", Title: "Gemini CLI", InfoNames: []string{"gemini-cli-mcp-client"}, ResultLimit: 10_000, OwnModels: true,
		files: func(r *reading) []File {
			system := cmp.Or(r.env("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(geminiSystem(r.Machine), "settings.json"))
			defaults := cmp.Or(r.env("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system), "system-defaults.json"))
			return slices.Concat(
				[]File{managedFile("mcpServers", system)},
				r.projectFiles("mcpServers", ".gemini/settings.json"),
				[]File{userFile("mcpServers", geminiHome(r.Machine), "settings.json"), managedFile("mcpServers", defaults)})
		},
		server: func(f *fields) config.Server {
			s := f.common()
			if url := f.text("httpUrl"); url != "" {
				s.URL, s.Type = url, config.StreamableHTTP
			}
			s.OAuth = f.oauth("oauth", "clientId", "clientSecret")
			if f.Has("authProviderType") {
				f.entry.Fixed = "its login is held by Gemini CLI"
			}
			s.IncludeTools, s.DisabledTools = f.names("includeTools"), f.names("excludeTools")
			s.CallTimeoutSeconds = f.number("timeout") / 1000
			return s
		},
		variables: syntax{braces + `|\$(\w+)|(%\w+%)`, func(inside string, e *Entry) Variable {
			if e.reading.OS == "windows" {
				inside = strings.Trim(inside, "%")
			}
			return envOrEmpty(inside)
		}},
		prefix: func(server string) string { return "mcp_" + LegalName(server) + "_" },
		settings: func(r *reading) {
			r.approve(func(e *Entry) bool { return geminiTrusts(r, e.File) })
			geminiSwitches(r)
		},
		rules: geminiRules,
	}
}

func geminiHome(m Machine) string { return filepath.Join(m.folder("GEMINI_CLI_HOME", ""), ".gemini") }

func geminiSystem(m Machine) string {
	return m.system("gemini-cli", "GeminiCli", "ProgramData/gemini-cli")
}

// geminiTrusts goes by the nearest folder, from the file's own to any height, that the user has decided on.
func geminiTrusts(r *reading, file File) bool {
	if file.Scope != ScopeProject || r.TrustProject || r.env("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return true
	}
	decided := r.document(cmp.Or(r.env("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(geminiHome(r.Machine), "trustedFolders.json")))
	for dir, below := file.Project, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		if i := slices.IndexFunc(decided, func(m rawjson.Member) bool { return sameFile(m.Name, dir) }); i >= 0 {
			return strings.HasPrefix(decided.Text(decided[i].Name), "TRUST_")
		}
		for _, m := range decided {
			if decided.Text(m.Name) == "TRUST_PARENT" && sameFile(filepath.Dir(m.Name), dir) {
				return true
			}
		}
	}
	return false
}

func geminiSwitches(r *reading) {
	for _, file := range r.Files {
		if !geminiTrusts(r, file) {
			continue
		}
		doc := r.document(file.Path)
		r.switchOff("listed in mcp.excluded", named(stringsAt(doc, "mcp", "excluded")))
		if allowed := stringsAt(doc, "mcp", "allowed"); len(allowed) > 0 {
			r.switchOff("not listed in mcp.allowed", func(e *Entry) bool { return !named(allowed)(e) })
		}
	}
	switches := r.document(filepath.Join(geminiHome(r.Machine), "mcp-server-enablement.json"))
	r.switchOff("disabled", func(e *Entry) bool { return valueAt(switches, strings.ToLower(e.Name), "enabled").Kind() == 'f' })
}

func geminiRules(r *reading) {
	geminiPolicies(r, filepath.Join(geminiHome(r.Machine), "policies"))
	for _, file := range r.weakestFirst() {
		doc := r.document(file.Path)
		for _, name := range stringsAt(doc, "tools", "exclude") {
			r.addRule(Deny, name, file.Path, name)
		}
		r.addHooks(file.Path, doc.Object("hooks"))
	}
	geminiPolicies(r, filepath.Join(geminiSystem(r.Machine), "policies"))
}

// geminiPolicies reads one tier of the policy engine, in which the highest priority wins.
func geminiPolicies(r *reading, folder string) {
	type policy struct {
		rawjson.Object
		file     string
		priority int
	}
	var policies []policy
	paths, _ := filepath.Glob(filepath.Join(folder, "*.toml"))
	for _, path := range paths {
		for _, raw := range r.document(path).Array("rule") {
			rule := rawjson.AsObject(raw)
			priority, _ := strconv.Atoi(string(rule.Get("priority")))
			policies = append(policies, policy{rule, path, priority})
		}
	}
	slices.SortStableFunc(policies, func(a, b policy) int { return cmp.Compare(a.priority, b.priority) })
	for _, p := range policies {
		action := map[string]Action{"allow": Allow, "ask_user": Ask, "deny": Deny}[p.Text("decision")]
		// scrimp cannot judge a rule's conditions, so it leaves such calls to the user.
		conditional := slices.ContainsFunc([]string{"argsPattern", "modes", "toolAnnotations", "subagent", "interactive"}, p.Has)
		if action == "" || conditional && action == Allow || p.Has("commandPrefix") || p.Has("commandRegex") {
			continue
		}
		if conditional {
			action = Ask
		}
		tools := stringsAt(p.Object, "toolName")
		if tools == nil {
			tools = []string{cmp.Or(p.Text("toolName"), "*")}
		}
		for _, tool := range tools {
			if server := p.Text("mcpName"); server != "" {
				r.addRuleFor(action, "mcp_"+server+"_"+tool, p.file, toolOf(server, tool))
			} else {
				r.addRule(action, tool, p.file, tool)
			}
		}
	}
}
