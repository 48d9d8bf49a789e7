package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"scrimp/internal/clients"
	"scrimp/internal/edit"
	"scrimp/internal/rawjson"
	"scrimp/internal/wrap"
)

// Revert plans an uninstall: of all that the journal lists for these clients,
// in any project, and of the in-place entries that it does not list.
func Revert(o *Options) (*Plan, error) {
	p, err := newPlan(o)
	if err != nil {
		return nil, err
	}
	p.reverts = true
	byFile := map[string][]*step{}
	var files []string
	for _, s := range slices.Concat(p.unlisted(o), p.journal.steps) {
		if slices.ContainsFunc(s.Records, o.selects) {
			if byFile[s.File] == nil {
				files = append(files, s.File)
			}
			byFile[s.File] = append(byFile[s.File], s)
		}
	}
	// A config goes only once no client's file names it.
	var configs []string
	namedBy, stillNamed := map[string][]*Change{}, map[string]bool{}
	for _, file := range files {
		if byFile[file][0].Config {
			configs = append(configs, file)
			continue
		}
		named := configsOf(o, byFile[file])
		c := p.revertFile(o, byFile[file], len(named) > 0)
		for _, config := range named {
			namedBy[config], stillNamed[config] = append(namedBy[config], c), stillNamed[config] || c == nil
		}
	}
	for _, file := range configs {
		if !stillNamed[file] {
			if c := p.revertFile(o, byFile[file], false); c != nil {
				c.needs = namedBy[file]
			}
		}
	}
	p.finish()
	return p, nil
}

func (o *Options) selects(r record) bool {
	return (o.Style == "" || o.Style == r.Style) && slices.ContainsFunc(o.Clients, func(c *clients.Client) bool { return c.Name == r.Client })
}

// configsOf returns the configs of the gateways that the steps put in a client's file.
func configsOf(o *Options, steps []*step) []string {
	var configs []string
	for _, s := range steps {
		for _, r := range s.Records {
			if flags := dialectOf(r.Client).flags(rawjson.AsObject(r.After)); o.selects(r) && flags != nil && flags.Only == "" {
				configs = append(configs, flags.Config)
			}
		}
	}
	return configs
}

// unlisted makes up a step for each entry of install's making that the journal
// lacks: a teammate's, or one whose backups were deleted. In place, the entry
// says enough to undo it.
func (p *Plan) unlisted(o *Options) []*step {
	var steps []*step
	for _, c := range o.Clients {
		d := dialectOf(c.Name)
		for _, e := range c.Read(o.Machine).Entries {
			flags := d.flags(e.Raw)
			if flags == nil || flags.For == "" || e.File.Borrowed || e.Fixed != "" || p.journal.wrote(e.File.Path, c.Name, e.Path()) {
				continue
			}
			r := record{Client: c.Name, Style: wrap.InPlace, Path: e.Path(), Before: d.unwrapped(e.Raw, nil).JSON(), After: e.Raw.JSON()}
			s := &Server{Name: e.Name, File: e.File.Path}
			switch {
			case !flags.Carries():
				s.stay("there is no record of its install: copy its servers back from " + flags.Config + " by hand")
			case isTeams(e.File, o.Machine.Home) && !o.Team:
				s.stay("a team may share its file: pass --team to change that too")
			default:
				steps = append(steps, &step{File: e.File.Path, Backup: "none", Records: []record{r}})
				continue
			}
			client := p.client(c)
			client.Servers = append(client.Servers, s)
		}
	}
	return steps
}

// revertFile plans the undoing of one file's steps. It returns nil for a file that is left alone.
func (p *Plan) revertFile(o *Options, steps []*step, namesConfig bool) *Change {
	first := steps[0]
	c := &Change{Path: first.File}
	var err error
	if c.before, err = readFile(c.Path); err != nil {
		p.problem(err)
		return nil
	}
	owner, err := clients.Lookup(first.Records[slices.IndexFunc(first.Records, o.selects)].Client)
	if err != nil {
		p.problem(err)
		return nil
	}
	client := p.client(owner)
	if c.before == nil && namesConfig { // its project may have moved, and still need the config
		client.Notes = append(client.Notes, fmt.Sprintf("%s has gone. The servers that it had are kept in %s.", c.Path, first.dir))
		return nil
	}
	c.redo = func(before []byte) ([]byte, error) { return undoSteps(before, steps, o.selects) }
	after, err := c.redo(c.before)
	if err != nil {
		p.problem(err)
		return nil
	}
	// Left where it is, an edited config would bring its servers back with the next install.
	if first.Config && after != nil && filepath.Dir(c.Path) == gatewayFolder(o) {
		c.keep, c.redo = unusedName(c.Path+".kept"), func([]byte) ([]byte, error) { return nil, nil }
		client.Notes = append(client.Notes, fmt.Sprintf("You edited %s after the install. The client gets its own entries back; your version is kept as %s.", c.Path, c.keep))
	}
	for _, s := range steps {
		left := *s
		left.Records = slices.DeleteFunc(slices.Clone(s.Records), o.selects)
		if left.Written = ""; s.dir != "" {
			c.undone = append(c.undone, &left)
		}
		for _, r := range s.Records {
			c.learnSecretsOf(r)
			if o.selects(r) && !s.Config && !sameBytes(after, c.before) {
				client.restored(s.File, r)
			}
		}
	}
	p.Changes = append(p.Changes, c)
	return c
}

// restored lists the server whose own entry a record replaced or removed.
func (c *Client) restored(file string, r record) {
	if r.Before == nil || dialectOf(r.Client).flags(rawjson.AsObject(r.Before)) != nil {
		return
	}
	name := r.Path[len(r.Path)-1]
	if !slices.ContainsFunc(c.Servers, func(s *Server) bool { return s.Name == name && s.File == file }) {
		c.Servers = append(c.Servers, &Server{Name: name, File: file, Outcome: Restored})
	}
}

func unusedName(path string) string {
	name := path
	for n := 2; exists(name); n++ {
		name = path + strconv.Itoa(n)
	}
	return name
}

// undoSteps takes back the selected records of a file's steps, the newest
// first. A file that is as a step left it gets that step's backup.
func undoSteps(data []byte, steps []*step, selects func(record) bool) ([]byte, error) {
	for _, s := range slices.Backward(steps) {
		records := slices.DeleteFunc(slices.Clone(s.Records), func(r record) bool { return !selects(r) })
		original, known := s.original()
		switch {
		case data == nil || known && sameBytes(data, original):
		case known && digest(data) == s.Written && len(records) == len(s.Records):
			data = original
		case len(records[0].Path) > 0:
			doc, err := edit.Parse(s.File, data)
			for i := len(records) - 1; i >= 0 && err == nil; i-- {
				err = records[i].undo(doc, s.Config)
			}
			if err != nil {
				return nil, err
			}
			data = doc.Bytes()
		}
	}
	return data, nil
}

// undo takes one record back in a file that has been edited since, and keeps those edits.
func (r record) undo(doc edit.Doc, inConfig bool) error {
	now, d := doc.Get(r.Path), dialectOf(r.Client)
	want := now
	switch before := rawjson.AsObject(r.Before); {
	case r.After == nil: // moved to a gateway. Its name may have been used again
		if now == nil {
			want = r.Before
		}
	case now == nil:
	case same(now, r.After):
		want = r.Before
	case inConfig || d.flags(rawjson.AsObject(now)) == nil: // it is the user's now
	case r.Before == nil:
		want = nil
	case d.flags(before) != nil: // an update of an entry that ran scrimp already
		want = merge(r.After, r.Before, now)
	default:
		want = merge(d.unwrapped(rawjson.AsObject(r.After), before).JSON(), r.Before, d.unwrapped(rawjson.AsObject(now), before).JSON())
	}
	return rewrite(doc, r.Path, now, want)
}
