// Package shell fits tools to a command line: words in, typed by the tool's
// schema; text and files out; and the help, completions and agent skill that
// tell of it.
package shell

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"scrimp/internal/catalog"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

// Arguments builds a call's arguments from words, on top of those in base.
//
//	key=text   typed by the schema; repeated, it fills an array
//	key=@file  the same, with the text that read gives for the file; @@ is a plain @
//	key:=json  exactly this JSON
//	a.b=text   a member of the object a
func Arguments(tool *catalog.Tool, base rawjson.Object, words []string, read func(file string) ([]byte, error)) (rawjson.Value, error) {
	var keys []string
	given := map[string][]input{}
	for _, word := range words {
		key, text, ok := strings.Cut(word, "=")
		key, isJSON := strings.CutSuffix(key, ":")
		if !ok || key == "" {
			return nil, fmt.Errorf("%q is not key=value; for a JSON object, use --args", safetext.Cut(word, 60))
		}
		if file, ok := strings.CutPrefix(text, "@"); ok {
			if text = file; !strings.HasPrefix(file, "@") {
				data, err := read(file)
				if err != nil {
					return nil, fmt.Errorf("%s: %w (for text that starts with @, write @@)", key, err)
				}
				text = string(data)
			}
		}
		if given[key] == nil {
			keys = append(keys, key)
		}
		given[key] = append(given[key], input{text, isJSON})
	}
	root := schemaOf(tool)
	for _, key := range keys {
		var err error
		if base, err = root.set(base, key, given[key]); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return base.JSON(), nil
}

// input is the value of one word.
type input struct {
	text   string
	isJSON bool
}

func (s schema) set(object rawjson.Object, key string, inputs []input) (rawjson.Object, error) {
	if names := s.names(); !slices.Contains(names, key) {
		if outer, inner, ok := strings.Cut(key, "."); ok && slices.Contains(names, outer) {
			member, err := s.property(outer).set(object.Object(outer), inner, inputs)
			return object.With(outer, member.JSON()), err
		}
		open := slices.ContainsFunc(s.values("additionalProperties"), func(v rawjson.Value) bool { return v.Kind() != 'f' })
		if near := safetext.Nearest(key, names); near != "" && !open {
			return nil, fmt.Errorf("no such parameter; did you mean %q?", near)
		}
	}
	property := s.property(key)
	if len(inputs) == 1 {
		value, err := property.typed(inputs[0], true)
		return object.With(key, value), err
	}
	if types := property.types(); types != nil && !slices.Contains(types, "array") {
		return nil, errors.New("given twice, but it is not an array")
	}
	value, err := property.list(inputs...)
	return object.With(key, value), err
}

func (s schema) list(inputs ...input) (rawjson.Value, error) {
	items := make([]rawjson.Value, len(inputs))
	schema := s.items()
	for i, in := range inputs {
		var err error
		if items[i], err = schema.typed(in, false); err != nil {
			return nil, err
		}
	}
	return rawjson.Array(items...), nil
}

// typed reads text as JSON where the schema allows that kind of value, else as
// a string, else, if mayWrap, as the one item of an array.
func (s schema) typed(in input, mayWrap bool) (rawjson.Value, error) {
	types := s.types()
	allows := func(name string) bool { return types == nil || slices.Contains(types, name) }
	trimmed := strings.TrimSpace(in.text)
	value, kind := rawjson.Compact(rawjson.Value(trimmed)), ""
	if rawjson.Valid(value) {
		kind = typeOf(value)
	}
	truth, notBool := strconv.ParseBool(trimmed)
	switch {
	case !utf8.ValidString(in.text) && !s.takesBase64():
		return nil, errors.New("not UTF-8 text: convert it, or encode it as the tool asks")
	case !utf8.ValidString(in.text):
		return rawjson.Quote(base64.StdEncoding.EncodeToString([]byte(in.text))), nil
	case in.isJSON && kind == "":
		return nil, errors.New("what follows := must be JSON")
	case in.isJSON, kind != "" && kind != "string" && allows(kind), kind == "integer" && allows("number"):
		return value, nil
	case allows("string"):
		return rawjson.Quote(in.text), nil
	case allows("boolean") && notBool == nil:
		return rawjson.Bool(truth), nil
	case allows("array") && mayWrap:
		return s.list(in)
	}
	return nil, fmt.Errorf("want %s, not %q", strings.Join(types, " or "), safetext.Cut(cmp.Or(trimmed, in.text), 40))
}

func (s schema) takesBase64() bool {
	return slices.Contains(s.texts("contentEncoding"), "base64") || slices.Contains(s.texts("format"), "byte")
}
