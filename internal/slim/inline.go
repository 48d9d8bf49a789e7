package slim

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
)

// maxInlined is the most that references may add to a member's schema, in bytes.
const maxInlined = 64 << 10

// mergeableParameters returns a schema's properties with their references
// written out, so that they mean the same in another root. It refuses a schema
// whose root is more than a list of properties, or has "action" among them.
func mergeableParameters(schema rawjson.Value) (parameters rawjson.Object, ok bool) {
	root, found := rawjson.AsObject(schema), surveyOf(schema)
	plain := []string{"$schema", "$id", "$defs", "definitions", "$comment", "title", "description", "type", "properties", "required", "additionalProperties"}
	unknown := slices.ContainsFunc(root.Without(plain...), func(m rawjson.Member) bool { return !strings.HasPrefix(m.Name, "x-") })
	parameters = root.Object("properties")
	names := namesOf(parameters)
	switch {
	case !found.sound || found.dialect || unknown || root.Text("type") != "object" || parameters.Has("action"):
		return nil, false
	case len(distinct(append(names, requiredOf(root)...))) != len(names):
		return nil, false // a name is repeated, or required and not described
	case takesAnyName(root) && (len(parameters) == 0 || !isBlank(root.Get("additionalProperties")) && !root.True("additionalProperties")):
		return nil, false // its real parameters have no names
	}
	in := inliner{doc: found.doc, left: maxInlined}
	for i, p := range parameters {
		parameters[i].Value = in.inline(p.Value)
	}
	return parameters, in.left >= 0
}

type inliner struct {
	doc  *document
	left int
}

// inline also drops the keywords that guard against a slip and teach nothing:
// the member's own schema still judges the call.
func (in *inliner) inline(schema rawjson.Value) rawjson.Value {
	s := rawjson.AsObject(schema)
	if s == nil || in.left < 0 {
		return schema
	}
	if s.Has("$ref") {
		target := in.doc.lookup(s.Text("$ref"))
		in.left -= len(target)
		if target = in.inline(target); target.Kind() != '{' {
			return target
		}
		written := rawjson.AsObject(target)
		for _, m := range s.Without("$ref") {
			written = written.With(m.Name, m.Value)
		}
		return written.JSON()
	}
	// Inside "not", "if" and "oneOf", a looser schema could make the whole a stricter one.
	s = s.Without("not", "if", "then", "else")
	if s.Has("oneOf") && !s.Has("anyOf") {
		s = s.With("anyOf", s.Get("oneOf"))
	}
	s = slices.DeleteFunc(s.Without("oneOf"), isGuard)
	if !s.Has("maximum") { // a count is not negative
		s = slices.DeleteFunc(s, func(m rawjson.Member) bool { return strings.HasSuffix(m.Name, "inimum") && string(m.Value) == "0" })
	}
	if len(s.Get("pattern")) > longPattern || s.Has("format") && len(s.Get("pattern")) > maxExample {
		s = s.Without("pattern")
	}
	return mapSubschemas(s, func(_, _ string, sub rawjson.Value) rawjson.Value { return in.inline(sub) }).JSON()
}

// longPattern is the length past which a regular expression shows a model no format.
const longPattern = 70

// largestSafeInteger is the bound that some libraries put on every integer.
const largestSafeInteger = "9007199254740991"

func isGuard(m rawjson.Member) bool {
	switch value := string(m.Value); m.Name {
	case "additionalProperties":
		return value == "false"
	case "minLength", "minItems":
		return value == "1"
	case "minimum", "maximum":
		return strings.TrimPrefix(value, "-") == largestSafeInteger
	}
	return false
}
