package install

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"scrimp/internal/clients"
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
		c := p.revertFile(o, byFile[file], slices.ContainsFunc(named, p.journal.made))
		for _, config := range named {
			namedBy[config], stillNamed[config] = append(namedBy[config], c), stillNamed[config] || c == nil
		}
	}
	for _, file := range slices.Backward(configs) { // the first one made their folder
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
			if !flags.Carries() {
				r.Style, r.Before = wrap.Gateway, nil
			}
			s := newServer(e)
			switch {
			case !o.selects(r):
				continue
			case !flags.Carries() && !p.journal.made(flags.Config): // else it is a gateway that the user renamed
				s.stay("there is no record of its install: copy its servers back from " + cmp.Or(flags.Config, o.Dirs.ConfigFile()) + " by hand")
			case isTeams(e.File, o.Machine.Home) && !o.Team:
				s.stay(teamsFile)
			default:
				steps = append(steps, &step{File: e.File.Path, Records: []record{r}})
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
		client.Notes = append(client.Notes, fmt.Sprintf("%s has gone, so its gateway's config stays. Its backup is in %s: delete that folder when you need neither.", c.Path, cmp.Or(first.dir, p.Backups)))
		return nil
	}
	c.redo = func(before []byte) ([]byte, error) { return undoSteps(before, steps, o.selects) }
	after, err := c.redo(c.before)
	if err != nil {
		p.problem(err)
		return nil
	}
	c.after = after
	// Left where it is, an edited config would bring its servers back with the next install.
	if first.Config && after != nil && filepath.Dir(c.Path) == gatewayFolder(o) {
		c.keep, c.after, c.redo = unusedName(c.Path+".kept"), nil, func([]byte) ([]byte, error) { return nil, nil }
		client.Notes = append(client.Notes, fmt.Sprintf("You edited %s after the install. The client gets its own entries back; your version is kept as %s.", c.Path, c.keep))
	}
	for _, s := range steps {
		left := *s
		left.Records = slices.DeleteFunc(slices.Clone(s.Records), o.selects)
		if left.Written = ""; s.dir != "" {
			c.undone = append(c.undone, &left)
		}
		for _, r := range s.Records {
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
	s := &Server{Name: r.Path[len(r.Path)-1], File: file, Outcome: Restored}
	if r.Path[0] == "projects" {
		s.Project = r.Path[1]
	}
	if !slices.ContainsFunc(c.Servers, func(have *Server) bool { return have.Name == s.Name && have.File == file && have.Project == s.Project }) {
		c.Servers = append(c.Servers, s)
	}
}

func unusedName(path string) string {
	name := path
	for n := 2; exists(name); n++ {
		name = path + strconv.Itoa(n)
	}
	return name
}
