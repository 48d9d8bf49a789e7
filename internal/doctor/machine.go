package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"scrimp/internal/clients"
	"scrimp/internal/config"
	"scrimp/internal/home"
	"scrimp/internal/safetext"
	"scrimp/internal/search"
	"scrimp/internal/store"
	"scrimp/internal/wrap"
)

const moveFolders = "make that folder writable, or set SCRIMP_HOME to one that is"

func checkStore(ctx context.Context, cfg *config.Config, dirs home.Dirs) Check {
	s := store.Open(cfg, dirs)
	where, fix := "SQLite in "+dirs.State, moveFolders
	if s.Shared() {
		where, fix = "PostgreSQL", `start the database or correct "store"; calls go on without it, but cannot be paged`
	}
	if err := errors.Join(s.Check(ctx), s.Close()); err != nil {
		return failed("store", safetext.Cut(safetext.Line(err.Error()), 300), fix)
	}
	return passed("store", where)
}

func checkCache(dirs home.Dirs) Check {
	probe := filepath.Join(dirs.Cache, ".doctor")
	defer os.Remove(probe)
	if err := home.WriteCache(probe, nil); err != nil {
		return warning("cache", "every start must ask every server for its tools: "+err.Error(), moveFolders)
	}
	return passed("cache", dirs.Cache)
}

func checkModel(cfg *config.Config, dirs home.Dirs) Check {
	switch model := search.CheckModel(cfg.Model, dirs); model.State {
	case search.ModelReady:
		return passed("model", model.Name+" in "+model.Folder)
	case search.ModelBroken:
		return failed("model", "it cannot be used", model.Advice)
	case search.ModelAbsent:
		return skipped("model", model.Advice)
	}
	return skipped("model", "off, so search is by keywords")
}

// checkInstalled says, for each client that has servers, whether scrimp is in front of them.
func checkInstalled(setups []*clients.Setup) []Check {
	var checks []Check
	for _, setup := range setups {
		title, install := setup.Client.Title, "`scrimp install --client "+setup.Client.Name+"`"
		for _, problem := range setup.Problems {
			checks = append(checks, failed("install", title+": "+problem.Error(), "correct that file"))
		}
		var style wrap.Style
		behind, direct := 0, 0
		for _, entry := range setup.Entries {
			if entry.Off != "" {
				continue
			}
			where := fmt.Sprintf("%s: the entry %q in %s", title, entry.Name, entry.File.Path)
			switch inside, err := wrap.Open(entry.Server); {
			case err != nil:
				checks = append(checks, failed("install", where+": "+err.Error(), "restore that file, or run `scrimp uninstall` and then "+install))
			case inside == nil:
				direct++
			default:
				style, behind = inside.Style, behind+len(inside.Servers)
				command := new(config.Expander).Expand(entry.Server.Command)
				if _, err := exec.LookPath(command); err != nil {
					checks = append(checks, failed("install", where+" runs "+command+", which is not there", "run "+install+" again"))
				}
			}
		}
		switch {
		case behind > 0:
			checks = append(checks, passed("install", fmt.Sprintf("%s: %s behind scrimp (%s), %d direct", title, safetext.Count(behind, "server"), style, direct)))
		case direct > 0:
			checks = append(checks, skipped("install", fmt.Sprintf("%s: %s, none behind scrimp; see %s", title, safetext.Count(direct, "server"), install)))
		}
	}
	return checks
}
