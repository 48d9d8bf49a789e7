package config

import "slices"

// Overlay reads a config file over the top-level settings of another. The
// file's settings win, the deny, ask and readOnly rules of both hold, and the
// servers are the file's alone.
func Overlay(base *Config, path string) (*Config, error) {
	if base.Path == "" || base.Path == path {
		return Load(path)
	}
	over := *base
	over.Servers, over.Deny, over.Ask, over.ReadOnly = nil, nil, nil, nil
	if _, err := loadOver(&over, path); err != nil {
		return nil, err
	}
	over.Deny = slices.Concat(base.Deny, over.Deny)
	over.Ask = slices.Concat(base.Ask, over.Ask)
	over.ReadOnly = slices.Concat(base.ReadOnly, over.ReadOnly)
	return &over, nil
}
