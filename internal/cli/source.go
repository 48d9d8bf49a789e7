package cli

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"scrimp/internal/config"
	"scrimp/internal/home"
)

// source is the flags that say where a command's servers come from.
type source struct {
	path string
}

func (s *source) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.path, "config", "", "read the servers from this `FILE`")
}

// load reads the config. With no --config and no file, it is the default one, with no servers.
func (s *source) load() (*config.Config, home.Dirs, error) {
	dirs, err := home.Find()
	if err != nil {
		return nil, dirs, usageError{err}
	}
	cfg, err := config.Load(cmp.Or(s.path, dirs.ConfigFile()))
	if s.path == "" && errors.Is(err, fs.ErrNotExist) {
		return config.Default(), dirs, nil
	}
	if err != nil {
		return nil, dirs, usageError{err}
	}
	return cfg, dirs, nil
}
