package clients

import (
	"regexp"
	"slices"
	"strings"

	"scrimp/internal/config"
	"scrimp/internal/rawjson"
)

// Action is what a rule does to a call.
type Action string

// The actions.
const (
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// Rule is a permission rule of the client that matches tools of its servers.
// In a Setup, a later rule wins over an earlier one.
type Rule struct {
	Action Action
	Text   string // as written
	File   string
	// Tools holds, by each server's name in scrimp, globs over its tools' names.
	Tools map[string][]string
}

// Restrict puts a config's servers under the client's deny and ask rules, as if
// the client ran them under the same names. It reads only the files that hold
// rules, and returns the faults of those that it could not read.
func (c *Client) Restrict(m Machine, cfg *config.Config) []*config.Error {
	if c.rules == nil {
		return nil
	}
	r := c.newReading(m)
	for _, s := range cfg.Servers {
		r.Entries = append(r.Entries, &Entry{Name: s.Name, Server: s})
	}
	c.rules(r)
	for _, e := range r.Entries {
		r.applyRules(e, e.Server)
		cfg.Ask = append(cfg.Ask, ids(e.Name, e.Ask)...)
	}
	return r.Problems
}

// ids turns globs over one server's tools into globs over server/tool.
func ids(server string, globs []string) []string {
	var all []string
	for _, glob := range globs {
		all = append(all, server+"/"+glob)
	}
	return all
}

// addRule adds a rule whose glob is over the client's names for tools.
func (r *reading) addRule(action Action, text, file, glob string) {
	r.addRuleFor(action, text, file, func(e *Entry) []string { return remainders(glob, r.Client.prefix(e.clientName())) })
}

// addRuleFor adds a rule, unless it matches no tool of any entry.
func (r *reading) addRuleFor(action Action, text, file string, globs func(*Entry) []string) {
	rule := Rule{Action: action, Text: text, File: file, Tools: map[string][]string{}}
	for _, e := range r.Entries {
		if tools := globs(e); len(tools) > 0 {
			rule.Tools[e.serverName()] = tools
		}
	}
	if len(rule.Tools) > 0 {
		r.Rules = append(r.Rules, rule)
	}
}

// toolOf is the match of a rule that names its server and its tool apart.
func toolOf(server, tool string) func(*Entry) []string {
	return func(e *Entry) []string {
		if !config.Match(server, e.Name) {
			return nil
		}
		return []string{tool}
	}
}

// remainders returns the globs that the rest of a name must match, for a name
// that starts with prefix to match glob.
func remainders(glob, prefix string) []string {
	var rests []string
	for i := range len(glob) {
		// A star may be part-way through its run when the prefix ends.
		head, rest := glob[:i], glob[i:]
		if rest[0] == '*' {
			head += "*"
		} else if strings.HasSuffix(head, "*") {
			continue
		}
		if config.Match(head, prefix) {
			rests = append(rests, rest)
		}
	}
	if slices.Contains(rests, "*") {
		return []string{"*"}
	}
	return rests
}

// applyRules folds the rules into a server. Globs cannot say "all of these but
// one", so an exception that they cannot hold leaves the stricter rule in force.
func (r *reading) applyRules(e *Entry, s *config.Server) {
	var only, deny []string // only is nil until a rule denies every tool
	for _, rule := range r.Rules {
		for _, glob := range rule.Tools[s.Name] {
			covered := func(earlier string) bool { return config.Match(glob, earlier) }
			deny, e.Ask = slices.DeleteFunc(deny, covered), slices.DeleteFunc(e.Ask, covered)
			switch {
			case glob == "*" && rule.Action == Deny:
				only = []string{}
			case glob == "*":
				only = nil
			case rule.Action == Deny:
				deny = append(deny, glob)
			case only != nil:
				only = append(only, glob)
			}
			if rule.Action == Ask {
				e.Ask = append(e.Ask, glob)
			}
		}
	}
	s.IncludeTools = intersect(s.IncludeTools, only)
	if s.IncludeTools != nil && len(s.IncludeTools) == 0 {
		// An empty list is easily lost when the server is written out.
		s.IncludeTools, deny = nil, append(deny, "*")
	}
	s.DisabledTools = append(s.DisabledTools, deny...)
}

// intersect returns the globs of either list that the other covers. A nil list covers all.
func intersect(a, b []string) []string {
	if a == nil {
		return b
	}
	both := []string{}
	covers := func(globs []string, glob string) bool {
		return globs == nil || slices.ContainsFunc(globs, func(wider string) bool { return config.Match(wider, glob) })
	}
	for _, glob := range union(a, b) {
		if covers(a, glob) && covers(b, glob) {
			both = append(both, glob)
		}
	}
	return both
}

// addHooks notes the hooks of a settings file that single out MCP tools.
func (r *reading) addHooks(file string, events rawjson.Object) {
	for _, event := range events {
		for _, group := range rawjson.AsArray(event.Value) {
			hook := Hook{Event: event.Name, Matcher: rawjson.AsObject(group).Text("matcher"), File: file}
			for _, e := range r.Entries {
				if mayMatch(hook.Matcher, r.Client.prefix(e.clientName())) && !slices.Contains(hook.Servers, e.serverName()) {
					hook.Servers = append(hook.Servers, e.serverName())
				}
			}
			if hook.Servers != nil {
				r.Hooks = append(r.Hooks, hook)
			}
		}
	}
}

// mayMatch reports whether a hook's matcher may fit a tool whose name starts
// with prefix. The tools are not known here, so it errs towards yes.
func mayMatch(matcher, prefix string) bool {
	if !strings.Contains(matcher, "mcp") {
		return false
	}
	for choice := range strings.SplitSeq(matcher, "|") {
		pattern, err := regexp.Compile(strings.TrimPrefix(choice, "^"))
		if err != nil { // the choice lies inside a group
			return true
		}
		start, _ := pattern.LiteralPrefix()
		if start != "" && (strings.HasPrefix(start, prefix) || strings.HasPrefix(prefix, start)) || start == "" && strings.Contains(choice, "mcp") {
			return true
		}
	}
	return false
}
