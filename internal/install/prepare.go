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
	pinned   map[string]string // what dialect.pinned says of the file
	team     bool
	second   bool // an earlier table of the client is the user's too
}

func newTable(o *Options, setup *clients.Setup, file clients.File) *table {
	t := &table{File: file, setup: setup, dialect: dialectOf(setup.Client.Name), team: isTeams(file, o.Machine.Home)}
	t.launcher = launcher{client: setup.Client.Name, command: "scrimp"}
	if t.team {
		return t
	}
	t.launcher.command, t.launcher.config = o.Command, o.ConfigFile
	isSet := func(name string) bool { return o.Machine.Getenv != nil && o.Machine.Getenv(name) != "" }
	if isSet(wrap.HomeVar) {
		t.launcher.home = o.Dirs.Config
	}
	for _, name := range []string{"CODEX_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"} {
		if isSet(name) {
			t.launcher.folders = append(t.launcher.folders, clients.Variable{Name: name})
		}
	}
	return t
}

func (t *table) with(outcome Outcome) []*Server { return having(t.servers, outcome) }

func having(servers []*Server, outcome Outcome) []*Server {
	return slices.DeleteFunc(slices.Clone(servers), func(s *Server) bool { return s.Outcome != outcome })
}

// Prepare plans an install. Unless NoCheck is set it starts each server that
// would change, and leaves as it is one that does not answer.
func Prepare(ctx context.Context, o *Options) (*Plan, error) {
	p, err := newPlan(o)
	if err != nil {
		return nil, err
	}
	for _, c := range o.Clients {
		if setup := c.Read(o.Machine); setup.Found() || o.lends(setup) {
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
	tables := p.tables(o, setup)
	for _, t := range tables {
		if t.file != nil {
			p.prepareTable(ctx, o, t)
		}
	}
	if o.lends(setup) {
		tables = append(tables, p.lend(ctx, o, setup))
	}
	for _, t := range tables {
		client.Servers = append(client.Servers, t.servers...)
	}
	client.Unmatched = unmatched(o.Machine, setup, having(client.Servers, Moved))
	client.Tokens = countTokens(o, setup, tables)
	client.Notes = notes(o, setup, tables, client.Tokens)
	p.offerSkill(o, setup, client)
}

func (p *Plan) prepareTable(ctx context.Context, o *Options, t *table) {
	t.decide(o)
	into := p.gatewayConfig(o, t)
	p.check(ctx, o, t)
	t.repair()
	for _, s := range t.with(Wrapped) {
		written := rawjson.AsObject(t.file.doc.Get(s.entry.Path()))
		entry := t.dialect.wrapped(written, s.entry, t.launcher, t.allows(o, s.entry.Server.Name, surface.GetMore))
		t.file.plan(record{Client: t.launcher.client, Style: wrap.InPlace, Path: s.entry.Path(), After: entry.JSON()})
	}
	if len(t.with(Moved)) > 0 {
		t.move(into)
	}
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
			t := newTable(o, setup, e.File)
			t.second = slices.ContainsFunc(tables, func(t *table) bool { return t.Scope == clients.ScopeUser })
			i, tables = len(tables), append(tables, t)
		}
		s := newServer(e)
		if s.Reason = e.Fixed; !e.Shadowed {
			s.Reason = cmp.Or(s.Reason, e.Off)
		}
		if runsScrimp(e, o.Command) {
			s.Outcome, s.Reason, s.Behind = Installed, "", behind(e)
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
		return teamsFile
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
		t.gateway.found, err = parseConfig(into)
	}
	if err != nil {
		p.problem(err)
		for _, s := range moving {
			s.stay("the gateway's config cannot be read")
		}
		return nil
	}
	into.private = true
	for _, s := range t.gateway.found.Servers {
		wrap.FillIn(s, t.gateway.env)
	}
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

// repair points the entries of an earlier install at this binary, when theirs
// has gone, or may go and this one will last.
func (t *table) repair() {
	for _, s := range t.with(Installed) {
		entry := rawjson.AsObject(t.file.doc.Get(s.entry.Path()))
		flags, line := t.dialect.flags(entry), t.dialect.line(entry)
		if flags == nil || flags.For == "" || !filepath.IsAbs(line[0]) || line[0] == t.launcher.command {
			continue
		}
		if exists(line[0]) && (mayNotLast(line[0]) == "" || mayNotLast(t.launcher.command) != "") {
			continue
		}
		s.Reason, line[0] = "it will start "+t.launcher.command+" and no longer "+line[0], t.launcher.command
		entry = t.dialect.withLine(entry, line)
		style := wrap.InPlace
		if s.Name == t.gateway.name {
			t.gateway.entry, style = entry, wrap.Gateway
		}
		t.file.plan(record{Client: t.launcher.client, Style: style, Path: s.entry.Path(), After: entry.JSON()})
	}
}
