package install

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/rawjson"
	"scrimp/internal/surface"
	"scrimp/internal/wrap"
)

// table is one table of servers in a client's file.
type table struct {
	clients.File
	setup    *clients.Setup
	dialect  dialect
	launcher launcher
	servers  []*Server
	file     *Change // nil when it is not to be changed
	gateway  *gateway
	team     bool
	second   bool // an earlier table of the client is the user's too
}

func (t *table) with(outcome Outcome) []*Server {
	return slices.DeleteFunc(slices.Clone(t.servers), func(s *Server) bool { return s.Outcome != outcome })
}

// Prepare plans an install. Unless NoCheck is set it starts each server that
// would change, and leaves as it is one that does not answer.
func Prepare(ctx context.Context, o *Options) (*Plan, error) {
	p, err := newPlan(o)
	if err != nil {
		return nil, err
	}
	for _, c := range o.Clients {
		if setup := c.Read(o.Machine); setup.Found() {
			p.prepareClient(ctx, o, setup)
		}
	}
	p.finish()
	return p, ctx.Err()
}

func (p *Plan) prepareClient(ctx context.Context, o *Options, setup *clients.Setup) {
	client := p.client(setup.Client)
	for _, problem := range setup.Problems {
		p.problem(problem)
	}
	var moved []*Server
	for _, t := range p.tables(o, setup) {
		client.Servers = append(client.Servers, t.servers...)
		if t.file == nil {
			continue
		}
		t.decide(o)
		into := p.gatewayConfig(o, t)
		p.check(ctx, o, t)
		p.repair(t)
		for _, s := range t.with(Wrapped) {
			entry := t.dialect.wrapped(rawjson.AsObject(t.file.doc.Get(s.entry.Path())), s.entry, t.launcher, t.allows(o, s.entry.Server.Name, surface.GetMore))
			t.file.plan(record{Client: client.Name, Style: wrap.InPlace, Path: s.entry.Path(), After: entry.JSON()})
		}
		if servers := t.with(Moved); len(servers) > 0 {
			t.move(into)
			moved = append(moved, servers...)
		}
		if t.team && len(t.with(Wrapped)) > 0 {
			client.Notes = append(client.Notes, "Everyone who uses "+t.Path+" now needs scrimp on the client's PATH.")
		}
	}
	client.Unmatched = unmatched(setup, moved)
	client.Tokens = countTokens(o, setup, client.Servers)
	client.Notes = append(client.Notes, notes(o, setup, client)...)
	p.offerSkill(o, setup, client)
}

// tables sorts a client's entries by table, and opens the files that may change.
func (p *Plan) tables(o *Options, setup *clients.Setup) []*table {
	var tables []*table
	for _, e := range setup.Entries {
		if e.File.Borrowed {
			continue
		}
		i := slices.IndexFunc(tables, func(t *table) bool { return t.Path == e.File.Path && slices.Equal(t.Key, e.File.Key) })
		if i < 0 {
			t := &table{File: e.File, setup: setup, dialect: dialectOf(setup.Client.Name), team: isTeams(e.File, o.Machine.Home)}
			t.second = slices.ContainsFunc(tables, func(t *table) bool { return t.Scope == clients.ScopeUser })
			t.launcher = launcher{setup.Client.Name, o.Command, o.ConfigFile, o.scrimpHome()}
			if t.team {
				t.launcher = launcher{client: setup.Client.Name, command: "scrimp"}
			}
			i, tables = len(tables), append(tables, t)
		}
		s := &Server{Name: e.Name, File: e.File.Path, entry: e}
		s.stay(e.Fixed)
		if runsScrimp(e, o.Command) {
			s.Outcome, s.Reason = Installed, ""
		}
		tables[i].servers = append(tables[i].servers, s)
	}
	for _, t := range tables {
		if reason := p.open(o, t); reason != "" {
			for _, s := range t.with(Stays) {
				s.Reason = cmp.Or(s.Reason, reason)
			}
		}
	}
	return tables
}

// open sets a table's file, or returns why it must not change.
func (p *Plan) open(o *Options, t *table) (reason string) {
	switch {
	case t.Scope == clients.ScopeManaged || t.Scope == clients.ScopePlugin:
		return "its file is not yours"
	case t.team && !o.Team:
		return "a team may share its file: pass --team to change that too"
	case slices.ContainsFunc(t.setup.Problems, func(problem *config.Error) bool {
		return !slices.ContainsFunc(t.setup.Files, func(f clients.File) bool { return f.Path == problem.Path })
	}):
		return "the client's rules cannot be read"
	}
	file, err := p.change(t.Path, "")
	switch {
	case err != nil:
		p.problem(err)
		return "its file cannot be read"
	case file.owner != "" && file.owner != t.setup.Client.Name:
		return "its file is also that of " + file.owner
	}
	t.file, file.owner = file, t.setup.Client.Name
	file.learnSecrets(t.servers)
	return ""
}

// gatewayConfig opens the file that a table's servers move to. A server that cannot go there is wrapped in place.
func (p *Plan) gatewayConfig(o *Options, t *table) *Change {
	moving := t.with(Moved)
	if len(moving) == 0 {
		return nil
	}
	into, err := p.change(t.gateway.config, fmt.Sprintf(gatewaySeed, t.setup.Client.Title))
	if err == nil {
		_, err = parseConfig(into)
	}
	if err != nil {
		p.problem(err)
		for _, s := range moving {
			s.stay("the gateway's config cannot be read")
		}
		return nil
	}
	into.private = true
	into.learnSecrets(moving)
	own := filepath.Dir(into.Path) == gatewayFolder(o)
	for _, s := range moving {
		switch path := []string{"mcpServers", s.entry.Server.Name}; {
		case own:
		case inGit(into.Path, o.Machine.Home):
			s.Outcome, s.Reason = Wrapped, into.Path+" is in git, where no secret may go"
		case into.value(path) != nil && !p.journal.wrote(into.Path, t.launcher.client, path):
			s.Outcome, s.Reason = Wrapped, into.Path+" has another server of that name"
		}
	}
	return into
}

// repair points the entries of an earlier install at this binary, when theirs has gone.
func (p *Plan) repair(t *table) {
	for _, s := range t.with(Installed) {
		entry := rawjson.AsObject(t.file.doc.Get(s.entry.Path()))
		flags, line := t.dialect.flags(entry), t.dialect.line(entry)
		if flags == nil || flags.For == "" || !filepath.IsAbs(line[0]) || exists(line[0]) {
			continue
		}
		s.Reason, line[0] = line[0]+" has gone, so it now runs "+t.launcher.command, t.launcher.command
		entry = t.dialect.withLine(entry, line)
		style := wrap.InPlace
		if s.Name == t.gateway.name {
			t.gateway.entry, style = entry, wrap.Gateway
		}
		t.file.plan(record{Client: t.launcher.client, Style: style, Path: s.entry.Path(), After: entry.JSON()})
	}
}

func (o *Options) scrimpHome() string {
	if o.Machine.Getenv == nil || o.Machine.Getenv(wrap.HomeVar) == "" {
		return ""
	}
	return o.Dirs.Config
}

func notes(o *Options, setup *clients.Setup, client *Client) []string {
	var all []string
	if fix := setup.Deferral.Fix; fix != "" && slices.ContainsFunc(client.Servers, func(s *Server) bool { return s.Outcome == Wrapped }) {
		all = append(all, fmt.Sprintf("It does not defer tools now (%s). Either %s, or install with --style gateway.", setup.Deferral.Why, fix))
	}
	if setup.Deferral.CodeMode && slices.ContainsFunc(client.Servers, (*Server).changes) {
		all = append(all, "In code mode a script receives each result, so scrimp leaves those whole.")
	}
	if client.Name == "claude-code" {
		for _, project := range clients.ClaudeProjects(o.Machine) {
			if !slices.ContainsFunc(setup.Files, func(f clients.File) bool { return slices.Contains(f.Key, project) }) {
				all = append(all, project+" has servers of its own, which an install from that folder takes.")
			}
		}
	}
	return all
}
