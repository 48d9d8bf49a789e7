package config

import (
	"bytes"
	"reflect"
	"slices"
)

// Overlay reads a config file over the top-level settings of another. The
// file's settings win, the deny, ask and readOnly rules of both hold, and the
// servers are the file's alone.
func Overlay(base *Config, path string) (*Config, error) {
	cfg, err := Load(path)
	if err != nil || base.Path == "" || base.Path == path {
		return cfg, err
	}
	data, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	over := *base
	over.Path, over.Servers = path, nil
	over.Deny, over.Ask, over.ReadOnly = nil, nil, nil
	if len(bytes.TrimSpace(data)) > 0 {
		tree, err := ParseJSONC(path, data)
		if err != nil {
			return nil, err
		}
		tree.Standardize()
		r := &reader{cfg: &over, data: data}
		if err := r.object(&tree, "", reflect.ValueOf(&over).Elem()); err != nil {
			return nil, err
		}
	}
	over.Deny = slices.Concat(base.Deny, over.Deny)
	over.Ask = slices.Concat(base.Ask, over.Ask)
	over.ReadOnly = slices.Concat(base.ReadOnly, over.ReadOnly)
	return &over, nil
}
