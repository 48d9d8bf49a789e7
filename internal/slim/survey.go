package slim

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
)

// survey is what one pass over a whole schema finds.
type survey struct {
	doc *document
	// sound is false for a schema that is broken, recursive, nested past
	// MaxDepth, or that refers to anything but a part of itself.
	sound bool
	// used holds the entries of the root's $defs and definitions that are referred to.
	used map[[2]string]bool
	// fixed is set when a reference points into the middle of something, so that nothing may move.
	fixed bool
	// dialect is set when a keyword's meaning depends on $schema.
	dialect bool
	// freeForm names the properties that are objects with neither fields nor a description.
	freeForm []string
	// values are the strings of all enums.
	values []string
	// descriptions are those of the properties, at any depth, by name.
	descriptions map[string]string

	heights map[string]int // of each reference's target; -1 while it is being visited
}

// Keywords that change what references mean.
var scopeKeywords = []string{"$anchor", "$dynamicRef", "$dynamicAnchor", "$recursiveRef", "$recursiveAnchor", "$vocabulary"}

// Keywords that some drafts ignore, or read in another way.
var dialectKeywords = []string{
	"dependencies", "dependentRequired", "dependentSchemas", "additionalItems", "prefixItems",
	"unevaluatedItems", "unevaluatedProperties", "minContains", "maxContains", "contentEncoding", "contentMediaType",
}

func surveyOf(schema rawjson.Value) *survey {
	v := &survey{
		doc: newDocument(schema), sound: schema.Kind() == '{',
		used: map[[2]string]bool{}, descriptions: map[string]string{}, heights: map[string]int{},
	}
	dialect := rawjson.AsObject(schema).Text("$schema")
	v.dialect = dialect != "" && !slices.ContainsFunc([]string{"draft-07", "2019-09", "2020-12"}, func(draft string) bool {
		return strings.Contains(dialect, draft)
	})
	v.visit(schema, 0)
	return v
}

// visit returns how deep a schema is nested, with its references followed.
func (v *survey) visit(schema rawjson.Value, depth int) (height int) {
	s := rawjson.AsObject(schema)
	if v.sound = v.sound && depth <= MaxDepth && isSchema(schema) && isWellFormed(s) && (depth == 0 || !s.Has("$id")); !v.sound {
		return 0
	}
	v.dialect = v.dialect || slices.ContainsFunc(dialectKeywords, s.Has) || s.Get("items").Kind() == '[' ||
		s.Has("$ref") && len(s.Without("$ref", "description", "title", "default")) > 0
	v.values = append(v.values, stringsOf(s.Array("enum"))...)
	if s.Has("$ref") {
		height = v.follow(s.Text("$ref"), depth)
	}
	mapSubschemas(s, func(keyword, name string, sub rawjson.Value) rawjson.Value {
		if depth == 0 && isDefinitions(keyword) {
			return nil // visited only when referred to
		}
		if keyword == "properties" && v.descriptions[name] == "" {
			p := rawjson.AsObject(sub)
			v.descriptions[name] = p.Text("description")
			if p.Text("type") == "object" && isBlank(p.Get("properties")) && !p.Has("description") {
				v.freeForm = append(v.freeForm, name)
			}
		}
		height = max(height, 1+v.visit(sub, depth+1))
		return nil
	})
	return height
}

func (v *survey) follow(ref string, depth int) int {
	steps, _ := pointerSteps(ref)
	if len(steps) >= 2 && isDefinitions(steps[0]) {
		v.used[[2]string{steps[0], steps[1]}] = true
	}
	v.fixed = v.fixed || len(steps) != 2 || !isDefinitions(steps[0])
	height, known := v.heights[ref]
	if !known {
		v.heights[ref] = -1
		height = 1 + v.visit(v.doc.lookup(ref), depth+1)
		v.heights[ref] = height
	}
	v.sound = v.sound && height >= 0 && depth+height <= MaxDepth
	return height
}

func isDefinitions(keyword string) bool { return keyword == "$defs" || keyword == "definitions" }

// isWellFormed checks the keywords that slimming reads or rewrites.
func isWellFormed(s rawjson.Object) bool {
	for _, m := range s {
		switch m.Name {
		case "anyOf", "oneOf", "allOf", "enum":
			if m.Value.Kind() != '[' {
				return false
			}
		case "$ref", "description":
			if m.Value.Kind() != '"' {
				return false
			}
		}
	}
	for _, name := range typesOf(s) {
		if !slices.Contains([]string{"object", "array", "string", "number", "integer", "boolean", "null"}, name) {
			return false
		}
	}
	return isSoundObject(s) && (!s.Has("type") || len(typesOf(s)) > 0) &&
		len(distinct(namesOf(s))) == len(s) && !slices.ContainsFunc(scopeKeywords, s.Has)
}
