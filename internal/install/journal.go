package install

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"scrimp/internal/home"
	"scrimp/internal/rawjson"
	"scrimp/internal/wrap"
)

// journalVersion is the format of a step.
const journalVersion = 1

// stepFile is a step's record in its folder. The backup lies beside it.
const stepFile = "step.json"

// journal is the folder install in the state folder. Each write of a file has
// a numbered folder there, complete before the write begins. So a step may
// never have happened, and undoing one that has not must do nothing.
type journal struct {
	dir   string
	steps []*step // oldest first
}

// step is one write of one file.
type step struct {
	Version int    `json:"version"`
	File    string `json:"file"`
	// Backup names the copy of the file as it was. It is empty when the step made the file.
	Backup string `json:"backup"`
	// Written is the SHA-256 of the file as the step left it.
	Written string `json:"written"`
	// Config says that the file is a config of scrimp's, and no client's.
	Config bool `json:"config,omitzero"`
	// Folder is the outermost folder that the step made for the file.
	Folder  string   `json:"folder,omitempty"`
	Records []record `json:"records"`

	dir string // empty for a step that is made up, and in no folder
}

// record is one value that a step changed. A whole file, such as a skill, has no path.
type record struct {
	Client string        `json:"client"`
	Style  wrap.Style    `json:"style"`
	Path   []string      `json:"path"`
	Before rawjson.Value `json:"before,omitzero"` // nil when the step added it
	After  rawjson.Value `json:"after,omitzero"`  // nil when the step removed it
}

func (r record) key() string { return strings.Join(r.Path, ".") }

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func openJournal(dirs home.Dirs) (journal, error) {
	j := journal{dir: filepath.Join(dirs.State, "install")}
	for _, n := range j.numbers() {
		s := &step{dir: j.folder(n)}
		path := filepath.Join(s.dir, stepFile)
		data, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // cut short before its file was touched
			continue
		case err != nil:
			return j, err
		case rawjson.Unmarshal(data, s) != nil || s.File == "":
			return j, fmt.Errorf("%s is damaged: move its folder away, and keep the backup in it", path)
		case s.Version > journalVersion:
			return j, fmt.Errorf("%s was written by a newer scrimp: upgrade", path)
		}
		j.steps = append(j.steps, s)
	}
	return j, nil
}

func (j journal) folder(n int) string { return filepath.Join(j.dir, fmt.Sprintf("%04d", n)) }

// numbers returns those of the steps' folders, in order.
func (j journal) numbers() []int {
	var numbers []int
	entries, _ := os.ReadDir(j.dir)
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// wrote reports whether an earlier install for a client set a value of a file.
func (j journal) wrote(file, client string, path []string) bool {
	return slices.ContainsFunc(j.steps, func(s *step) bool {
		return s.File == file && slices.ContainsFunc(s.Records, func(r record) bool { return r.Client == client && slices.Equal(r.Path, path) })
	})
}

// made reports whether an install wrote a gateway's config.
func (j journal) made(config string) bool {
	return slices.ContainsFunc(j.steps, func(s *step) bool { return s.Config && s.File == config })
}

// add records a change that is about to be written.
func (j journal) add(d disk, c *Change) (*step, error) {
	s := &step{Version: journalVersion, File: c.Path, Written: digest(c.after), Config: c.private, Records: c.records}
	if err := os.MkdirAll(j.dir, 0o700); err != nil {
		return nil, err
	}
	for dir := filepath.Dir(c.Path); !exists(dir) && dir != s.Folder; dir = filepath.Dir(dir) {
		s.Folder = dir
	}
	// Making the folder claims its number, so installs side by side need no lock.
	err := fs.ErrExist
	for n := slices.Max(append(j.numbers(), 0)) + 1; errors.Is(err, fs.ErrExist); n++ {
		s.dir = j.folder(n)
		err = os.Mkdir(s.dir, 0o700)
	}
	if err == nil && c.before != nil {
		s.Backup = "backup" + cmp.Or(filepath.Ext(c.Path), ".txt")
		err = d.write(filepath.Join(s.dir, s.Backup), nil, c.before, true)
	}
	if err != nil {
		return nil, err
	}
	return s, s.save(d)
}

func (s *step) save(d disk) error {
	path := filepath.Join(s.dir, stepFile)
	old, err := readFile(path)
	if err != nil {
		return err
	}
	data := rawjson.Marshal(s)
	_ = data.Indent()
	return d.write(path, old, append(data, '\n'), true)
}

// original returns the file as the step found it, and whether that is known.
func (s *step) original() ([]byte, bool) {
	if s.Backup == "" {
		return nil, s.dir != ""
	}
	data, err := os.ReadFile(filepath.Join(s.dir, s.Backup))
	return data, err == nil
}

// removeFolders removes the folders that the step made, as far as they are empty.
func (s *step) removeFolders() {
	dir := filepath.Dir(s.File)
	for s.Folder != "" && strings.HasPrefix(dir, s.Folder) && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}

// discard removes a step: its record first, so that none is left without its backup.
func (s *step) discard(d disk) error {
	if err := d.remove(filepath.Join(s.dir, stepFile)); err != nil {
		return err
	}
	return os.RemoveAll(s.dir)
}

// sweep removes the folders of steps that were cut short, and the journal's own and the state folder once they are empty.
func (j journal) sweep() {
	for _, n := range j.numbers() {
		if !exists(filepath.Join(j.folder(n), stepFile)) {
			_ = os.RemoveAll(j.folder(n))
		}
	}
	_ = os.Remove(j.dir)
	_ = os.Remove(filepath.Dir(j.dir))
}
