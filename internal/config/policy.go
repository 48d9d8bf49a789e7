package config

import (
	"slices"
	"strings"

	"scrimp/internal/safetext"
)

// Denies reports whether the user has ruled a tool out.
func (c *Config) Denies(server, tool string) bool {
	if s := c.Server(server); s != nil {
		if matchAny(s.DisabledTools, tool) || s.IncludeTools != nil && !matchAny(s.IncludeTools, tool) {
			return true
		}
	}
	return matchRule(c.Deny, server, tool)
}

// Asks reports whether each call of a tool needs the user's yes.
func (c *Config) Asks(server, tool string) bool { return matchRule(c.Ask, server, tool) }

// MarksReadOnly reports whether the user vouches for a tool that has no readOnlyHint.
func (c *Config) MarksReadOnly(server, tool string) bool { return matchID(c.ReadOnly, server, tool) }

// matchRule also tries the name that clients give the tool, since their rules write a.b as a_b.
func matchRule(globs []string, server, tool string) bool {
	return len(globs) > 0 && (matchID(globs, server, tool) || matchID(globs, server, safetext.Name(tool)))
}

// matchID also takes a server's name alone for all of its tools.
func matchID(globs []string, server, tool string) bool {
	return len(globs) > 0 && (slices.Contains(globs, server) || matchAny(globs, server+"/"+tool))
}

func matchAny(globs []string, text string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return Match(glob, text) })
}

// Match reports whether text fits a glob. A * stands for any run of
// characters, slashes too, since a tool's name may hold one; a ? stands for
// one character.
func Match(glob, text string) bool {
	if !strings.ContainsAny(glob, "*?") {
		return glob == text
	}
	pattern, runes := []rune(glob), []rune(text)
	p, t, star, resume := 0, 0, -1, 0
	for t < len(runes) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == runes[t]):
			p++
			t++
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(string(pattern[p:]), "*") == ""
}
