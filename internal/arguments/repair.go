package arguments

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"scrimp/internal/rawjson"
)

// maxRepairs is how many layers of strings within strings are unwrapped.
const maxRepairs = 3

// spot is a place in the arguments, with the types that the schema wants there
// in place of the one that it got.
type spot struct {
	wants  []string
	within map[string]*spot
}

// repair mends two slips: a value sent as a string of its JSON where no string
// is allowed, and a null sent for a parameter that is meant to be left out. It
// returns nil when there is neither.
func repair(args rawjson.Value, fault *jsonschema.ValidationError) rawjson.Value {
	root := &spot{}
	for _, leaf := range leaves(fault) {
		at := root
		for _, step := range leaf.InstanceLocation {
			if at.within == nil {
				at.within = map[string]*spot{}
			}
			if at.within[step] == nil {
				at.within[step] = &spot{}
			}
			at = at.within[step]
		}
		switch wrong := leaf.ErrorKind.(type) {
		case *kind.Type:
			at.wants = append(at.wants, wrong.Want...)
		case *kind.Enum:
			at.wants = append(at.wants, scalarTypes(wrong.Want...)...)
		case *kind.Const:
			at.wants = append(at.wants, scalarTypes(wrong.Want)...)
		}
	}
	if mended, changed := root.mend(args); changed {
		return mended
	}
	return nil
}

// scalarTypes returns the type of each number and boolean among a schema's values.
func scalarTypes(values ...any) (types []string) {
	for _, value := range values {
		switch value.(type) {
		case json.Number:
			types = append(types, "number")
		case bool:
			types = append(types, "boolean")
		}
	}
	return types
}

func (s *spot) mend(v rawjson.Value) (_ rawjson.Value, changed bool) {
	switch v.Kind() {
	case '"':
		if decoded := decodeString(v); s.accepts(decoded) {
			return decoded, true
		}
	case '{':
		members := rawjson.AsObject(v)
		for i, m := range members {
			if inner := s.within[m.Name]; inner != nil && m.Value.Kind() == 'n' {
				members[i].Value, changed = nil, true
			} else if inner != nil {
				mended, did := inner.mend(m.Value)
				members[i].Value, changed = mended, changed || did
			}
		}
		return members.JSON(), changed
	case '[':
		items := rawjson.AsArray(v)
		for i, item := range items {
			if inner := s.within[strconv.Itoa(i)]; inner != nil {
				mended, did := inner.mend(item)
				items[i], changed = mended, changed || did
			}
		}
		return rawjson.Array(items...), changed
	}
	return v, false
}

func (s *spot) accepts(v rawjson.Value) bool {
	wants := func(name string) bool { return slices.Contains(s.wants, name) }
	switch v.Kind() {
	case '{':
		return wants("object")
	case '[':
		return wants("array")
	case '0':
		return wants("number") || wants("integer")
	case 't', 'f':
		return wants("boolean")
	}
	return false
}

// decodeString returns the JSON value that a string spells out, or nil.
func decodeString(v rawjson.Value) rawjson.Value {
	text, ok := rawjson.Unquote(v)
	if decoded := bytes.TrimSpace([]byte(text)); ok && rawjson.Valid(decoded) {
		return decoded
	}
	return nil
}
