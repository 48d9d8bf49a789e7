package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

// Load reads a config file. A fault in it is an *Error.
func Load(path string) (*Config, error) { return loadOver(Default(), path) }

// Parse reads the text of a config file.
func Parse(path string, data []byte) (*Config, error) { return parseOver(Default(), path, data) }

func loadOver(cfg *Config, path string) (*Config, error) {
	data, err := ReadText(path)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return nil, fmt.Errorf("%s: %w", path, pathErr.Err)
	}
	if err != nil {
		return nil, err
	}
	return parseOver(cfg, path, data)
}

// parseOver replaces each setting of cfg that the file has.
func parseOver(cfg *Config, path string, data []byte) (*Config, error) {
	cfg.Path = path
	tree, err := ParseJSONC(path, data)
	if err != nil {
		if holdsNoValue(data) {
			return cfg, nil
		}
		return nil, err
	}
	tree.Standardize()
	r := &reader{cfg: cfg, data: data}
	if err := r.object(&tree, "", reflect.ValueOf(cfg).Elem()); err != nil {
		return nil, err
	}
	if cfg.Version > FormatVersion {
		return nil, r.fault(tree.Find("/version"), "version", "this file is for a newer scrimp: upgrade")
	}
	cfg.Model = ModelFolder(cfg.Model, filepath.Dir(path))
	return cfg, nil
}

// ModelFolder makes a value of "model" absolute, where it names a folder. A relative one is in base.
func ModelFolder(model, base string) string {
	if model == "" || model == "off" {
		return model
	}
	if model = underHome(model); !filepath.IsAbs(model) {
		model, _ = filepath.Abs(filepath.Join(base, model))
	}
	return model
}

// holdsNoValue reports whether a file is all white space and comments, so that one value can follow it.
func holdsNoValue(data []byte) bool {
	_, err := ParseJSONC("", slices.Concat(data, []byte("\n{}")))
	return err == nil
}

// reader fills structs from the parsed file, so that each fault has a line and a key.
type reader struct {
	cfg  *Config
	data []byte
}

func (r *reader) fault(at *hujson.Value, key, problem string) *Error {
	return &Error{Path: r.cfg.Path, Line: LineAt(r.data, at.StartOffset), Key: safetext.Line(key), Problem: problem}
}

// members visits an object's members, and refuses a name that is given twice.
func (r *reader) members(v *hujson.Value, path string, visit func(name, key string, m *hujson.ObjectMember) error) error {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return r.fault(v, path, "want an object")
	}
	seen := map[string]bool{}
	for i := range object.Members {
		m := &object.Members[i]
		name := m.Name.Value.(hujson.Literal).String()
		key := strings.TrimPrefix(path+"."+name, ".")
		if seen[name] {
			return r.fault(&m.Name, key, "given twice: remove one")
		}
		seen[name] = true
		if err := visit(name, key, m); err != nil {
			return err
		}
	}
	return nil
}

// clientKeys are keys of clients that lie close to ours, and are no slip.
var clientKeys = []string{"servers", "startup_timeout_sec", "disabled_tools", "excludeTools", "auth", "http_headers", "models", "mode", "task", "tags", "name", "note"}

func (r *reader) object(v *hujson.Value, path string, into reflect.Value) error {
	fields := map[string]reflect.StructField{}
	var names []string
	for field := range into.Type().Fields() {
		if name := field.Tag.Get("json"); name != "-" {
			fields[name], names = field, append(names, name)
		}
	}
	if path == "" {
		names = append(names, "mcpServers")
	}
	return r.members(v, path, func(name, key string, m *hujson.ObjectMember) error {
		field, known := fields[name]
		switch {
		case m.Value.Value.Kind() == 'n':
			return nil
		case key == "mcpServers":
			return r.members(&m.Value, key, r.server)
		case known:
			return r.field(&m.Value, key, field, into.FieldByIndex(field.Index))
		}
		if near := safetext.Nearest(name, names); near != "" && !slices.Contains(clientKeys, name) {
			return r.fault(&m.Name, key, fmt.Sprintf("unknown key; did you mean %q?", near))
		}
		return nil
	})
}

func (r *reader) server(name, key string, m *hujson.ObjectMember) error {
	s := &Server{Name: name, File: r.cfg.Path}
	if err := r.object(&m.Value, key, reflect.ValueOf(s).Elem()); err != nil {
		return err
	}
	if strings.HasPrefix(string(s.Type), "streamable") {
		s.Type = StreamableHTTP
	}
	if at, err := s.Check(); err != nil {
		if at == "" {
			return r.fault(&m.Name, key, err.Error())
		}
		return r.fault(m.Value.Find("/"+at), key+"."+at, err.Error())
	}
	r.cfg.Servers = append(r.cfg.Servers, s)
	return nil
}

func (r *reader) field(v *hujson.Value, key string, field reflect.StructField, into reflect.Value) error {
	if into.Kind() == reflect.Struct {
		if v.Value.Kind() == 'f' { // as in OpenCode's "oauth": false
			return nil
		}
		return r.object(v, key, into)
	}
	into.SetZero() // a map or a pointer may be shared with the config below
	value := bytes.TrimSpace(v.Pack())
	if n, err := strconv.ParseFloat(string(value), 64); err == nil { // 1e6 and 500.0 are whole numbers
		value = strconv.AppendFloat(nil, n, 'f', -1, 64)
	}
	if rawjson.Unmarshal(value, into.Addr().Interface()) != nil {
		return r.fault(v, key, "want "+describe(field.Type))
	}
	if enum := field.Tag.Get("enum"); enum != "" && !slices.Contains(strings.Split(enum, ","), into.String()) {
		return r.fault(v, key, fmt.Sprintf("%q is not one of: %s", safetext.Cut(into.String(), 40), strings.ReplaceAll(enum, ",", ", ")))
	}
	least, _ := strconv.ParseFloat(field.Tag.Get("min"), 64)
	if number := reflect.Indirect(into); number.CanInt() && float64(number.Int()) < least || number.CanFloat() && number.Float() < least {
		return r.fault(v, key, fmt.Sprintf("want %v or more", least))
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list of strings"
	case reflect.Map:
		return "an object in which each value is " + describe(t.Elem())
	}
	return "a string"
}
