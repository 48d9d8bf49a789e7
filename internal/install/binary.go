package install

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Command returns the path by which clients should start this program, and a
// warning if it may not last. It is absolute, since a desktop app has a bare
// PATH. It is the link that a package manager keeps, where there is one, and
// not the versioned file behind it.
func Command() (path, warning string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", "", err
	}
	return lastingPath(self, "scrimp", os.Args[0])
}

// lastingPath picks the first of the names that leads to the program at self.
func lastingPath(self string, names ...string) (path, warning string, err error) {
	target := filepath.ToSlash(realPath(self))
	if regexp.MustCompile(`/go-build\d*/`).MatchString(target) {
		return "", "", errors.New("this binary is in Go's go-build folder, as go run leaves it, and will be deleted: run go install ./cmd/scrimp, then scrimp install")
	}
	path = self
	for _, name := range names {
		if found, err := exec.LookPath(name); err == nil && filepath.ToSlash(realPath(absolute(found))) == target {
			path = absolute(found)
			break
		}
	}
	const advice = " If it goes, the servers stop until you run scrimp install again."
	switch slashed := filepath.ToSlash(path); {
	case strings.HasPrefix(target, filepath.ToSlash(realPath(os.TempDir()))+"/"),
		regexp.MustCompile(`^(/private)?(/var)?/tmp/|^/dev/shm/|/(Downloads|\.cache|Caches|_npx)/`).MatchString(target):
		warning = path + " is in a temporary place: move it to one that lasts." + advice
	case regexp.MustCompile(`\d+\.\d+\.\d+|^/nix/store/`).MatchString(slashed):
		warning = path + " names a version, so an upgrade may remove it: put a link to it on PATH." + advice
	}
	return path, warning, nil
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
