package install

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/surface"
	"scrimp/internal/wrap"
)

// decide gives each server of a table its outcome, short of the check.
func (t *table) decide(o *Options) {
	if t.gateway = t.findGateway(o); t.dialect.pinned != nil {
		t.pinned = t.dialect.pinned(t.file.doc)
	}
	style := t.style(o)
	shutOut := style == wrap.Gateway && !t.allows(o, t.gateway.name, surface.CallRead)
	for _, s := range t.with(Stays) {
		if s.Reason = t.whyStays(s.entry); s.Reason != "" {
			continue
		}
		if s.Outcome = Wrapped; style == wrap.InPlace {
			continue
		}
		if s.Reason = t.whyPinned(o, s.entry); s.Reason == "" && shutOut {
			s.Reason = "the client's rules would deny a gateway's tools"
		}
		if s.Reason == "" {
			s.Outcome = Moved
		}
	}
}

// style is the one asked for, else that of an earlier install, else the one that suits the client.
func (t *table) style(o *Options) wrap.Style {
	deferral := t.setup.Deferral
	switch {
	case o.Style != "":
		return o.Style
	case t.gateway.entry != nil:
		return wrap.Gateway
	case deferral.On || deferral.Fix != "": // it can defer, even if that is off today
		return wrap.InPlace
	}
	for _, s := range t.with(Installed) {
		if flags := t.dialect.flags(s.entry.Raw); flags != nil && flags.Carries() && t.whyPinned(o, s.entry) == "" {
			return wrap.InPlace
		}
	}
	return wrap.Gateway
}

// whyStays returns why an entry must be left as it is, or "".
func (t *table) whyStays(e *clients.Entry) string {
	switch {
	case e.Fixed != "":
		return e.Fixed
	case e.Off != "" && (!e.Shadowed || e.Raw.True("disabled") || e.Raw.Get("enabled").Kind() == 'f'):
		return e.Off
	case t.dialect.merges && t.hasNamesake(e):
		return "the client merges it with an entry of the same name in another file"
	case t.dialect.untouchable != nil:
		return t.dialect.untouchable(t.file.doc, e)
	}
	return ""
}

// whyPinned returns why a server has to keep an entry of its own, or "".
func (t *table) whyPinned(o *Options, e *clients.Entry) string {
	switch {
	case t.team:
		return "a team's file cannot name a config on this machine"
	case !e.Approved:
		return "the client has yet to approve it by name"
	case t.hasNamesake(e):
		return "the client chooses by name between it and an entry in another file"
	case len(e.Ask) > 0 && t.dialect.mute && o.Style != wrap.Gateway:
		return "the client asks before some of its tools run, which it cannot do behind a gateway"
	}
	return t.pinned[e.Name]
}

func (t *table) hasNamesake(e *clients.Entry) bool {
	return slices.ContainsFunc(t.setup.Entries, func(other *clients.Entry) bool { return other != e && other.Server.Name == e.Server.Name })
}

// allows reports whether the client would let the model call a tool that scrimp adds to an entry.
func (t *table) allows(o *Options, server, tool string) bool {
	cfg := &config.Config{Servers: []*config.Server{{Name: server}}}
	t.setup.Client.Restrict(o.Machine, cfg)
	return !cfg.Denies(server, tool)
}

// behind names the servers of a gateway's entry.
func behind(e *clients.Entry) []string {
	var names []string
	if in, _ := wrap.Open(e.Server); in != nil && in.Style == wrap.Gateway {
		for _, s := range in.Servers {
			names = append(names, s.Name)
		}
	}
	return names
}

// runsScrimp reports whether an entry starts scrimp serve in any way: by name,
// through a shell, or by another name for this binary.
func runsScrimp(e *clients.Entry, binary string) bool {
	s := e.Server
	line := strings.Join(append([]string{s.Command}, s.Args...), " ")
	if wrap.Parse(s.Command, s.Args) != nil {
		return true
	}
	if !strings.Contains(line, " serve") {
		return false
	}
	theirs, theirErr := os.Stat(s.Command)
	ours, ourErr := os.Stat(binary)
	return cmp.Or(theirErr, ourErr) == nil && os.SameFile(theirs, ours) ||
		regexp.MustCompile(`(^|[\s/\\"'])scrimp(\.exe)?["']? serve\b`).MatchString(line)
}
