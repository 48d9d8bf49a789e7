package clients

import (
	"slices"

	"scrimp/internal/config"
)

// Reached is a server that a client reaches, directly or through scrimp.
type Reached struct {
	*config.Server
	Entry *Entry
}

// Reach lists the servers of the entries that are on.
func (s *Setup) Reach() []Reached {
	var all []Reached
	for _, e := range s.Entries {
		if e.Off == "" {
			all = append(all, Reached{Server: e.Server, Entry: e})
		}
	}
	return all
}

// Join adds servers to a config, with their rules. Of those that share a name
// the first that can start stays, under the rules of all.
func Join(cfg *config.Config, servers []Reached) {
	for _, reached := range servers {
		s := *reached.Server
		if first := cfg.Server(s.Name); first == nil {
			cfg.Servers = append(cfg.Servers, &s)
		} else if first.Held != "" && s.Held == "" {
			*first = s
		} else if s.Held == "" {
			first.DisabledTools = slices.Concat(first.DisabledTools, s.DisabledTools)
		}
		cfg.Ask = append(cfg.Ask, ids(s.Name, reached.Entry.Ask)...)
	}
}
