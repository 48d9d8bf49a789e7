package slim

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/slim/prose"
)

// variant is one action's schema for a parameter that several may have.
type variant struct {
	label  string // names the action
	schema rawjson.Value
}

// unifier writes one schema for the variants of a parameter.
type unifier struct {
	// terse lets a description go whose words another one has too.
	terse bool
}

// properties lists each property once. Below the root, one that only some
// of the actions take says which.
func (u unifier) properties(labels []string, lists []rawjson.Object, root bool) rawjson.Object {
	var names []string
	variants := map[string][]variant{}
	for i, list := range lists {
		for _, p := range list {
			names = append(names, p.Name)
			variants[p.Name] = append(variants[p.Name], variant{labels[i], p.Value})
		}
	}
	var out rawjson.Object
	for _, name := range distinct(names) {
		schema := u.unify(variants[name])
		if have := labelsOf(variants[name]); !root && len(have) < len(labels) {
			schema = labelled(schema, scope(have, labels))
		}
		out = append(out, rawjson.Member{Name: name, Value: schema})
	}
	return out
}

// unify returns a schema that accepts what any of the variants does: one of
// their common shape, or a union of their shapes, each with its actions.
func (u unifier) unify(variants []variant) rawjson.Value {
	if len(variants) == 1 {
		return variants[0].schema
	}
	var shapes []string
	groups := map[string][]variant{}
	for _, v := range variants {
		shape := shapeOf(v.schema)
		shapes, groups[shape] = append(shapes, shape), append(groups[shape], v)
	}
	if shapes = distinct(shapes); len(shapes) == 1 {
		return u.blend(variants)
	}
	branches := make([]rawjson.Value, len(shapes))
	for i, shape := range shapes {
		branches[i] = labelled(u.blend(groups[shape]), scope(labelsOf(groups[shape]), labelsOf(variants)))
	}
	return anyOf(branches)
}

// notedKeywords may differ within a shape. The description then gives each action's.
var notedKeywords = []string{"default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems", "format", "pattern"}

// shapeOf is the same for schemas that blend can join.
func shapeOf(schema rawjson.Value) string {
	s := rawjson.AsObject(schema)
	if s == nil {
		return string(schema)
	}
	s = s.Without(notedKeywords...).Without("description", "title", "examples")
	if takesAnyName(s) || isBlank(s.Get("properties")) {
		s = mapSubschemas(s, func(_, _ string, sub rawjson.Value) rawjson.Value { return rawjson.Value(shapeOf(sub)) })
	} else {
		s = s.With("properties", rawjson.Bool(true))
	}
	slices.SortFunc(s, func(a, b rawjson.Member) int { return strings.Compare(a.Name, b.Name) })
	return string(s.JSON())
}

// blend joins variants of one shape.
func (u unifier) blend(variants []variant) rawjson.Value {
	out := rawjson.AsObject(variants[0].schema)
	if out == nil || len(variants) == 1 {
		return variants[0].schema
	}
	labels := labelsOf(variants)
	schemas := make([]rawjson.Object, len(variants))
	texts := make([][]string, len(variants))
	for i, v := range variants {
		schemas[i] = rawjson.AsObject(v.schema)
		texts[i] = pieces(schemas[i].Text("description"))
	}
	for _, keyword := range notedKeywords {
		if !slices.ContainsFunc(schemas, func(s rawjson.Object) bool { return string(s.Get(keyword)) != string(out.Get(keyword)) }) {
			continue
		}
		out = out.Without(keyword)
		for i, s := range schemas {
			if s.Has(keyword) {
				texts[i] = append(texts[i], keyword+" "+string(s.Get(keyword)))
			}
		}
	}
	out = u.blendInside(out, labels, schemas)
	return out.With("description", optionalText(u.describe(labels, texts))).JSON()
}

// blendInside joins the schemas inside variants of one shape, which have them in the same places.
func (u unifier) blendInside(out rawjson.Object, labels []string, schemas []rawjson.Object) rawjson.Object {
	type place struct {
		keyword, name string
		nth           int
	}
	visit := func(s rawjson.Object, change func(place, rawjson.Value) rawjson.Value) rawjson.Object {
		counts := map[place]int{}
		return mapSubschemas(s.Without("properties"), func(keyword, name string, sub rawjson.Value) rawjson.Value {
			counts[place{keyword, name, 0}]++
			return change(place{keyword, name, counts[place{keyword, name, 0}]}, sub)
		})
	}
	inside := map[place][]variant{}
	lists := make([]rawjson.Object, len(schemas))
	for i, s := range schemas {
		lists[i] = s.Object("properties")
		visit(s, func(at place, sub rawjson.Value) rawjson.Value {
			inside[at] = append(inside[at], variant{labels[i], sub})
			return sub
		})
	}
	out = visit(out, func(at place, _ rawjson.Value) rawjson.Value { return u.unify(inside[at]) })
	if properties := u.properties(labels, lists, false); len(properties) > 0 {
		out = out.With("properties", properties.JSON())
	}
	return out
}

// pieces splits a description into what can be shared: its sentences, or all of it when it has lines.
func pieces(text string) []string {
	if strings.Contains(text, "\n") {
		return []string{text}
	}
	return prose.Sentences(text)
}

// describe says each piece once: first those that hold for all the actions, then the others after their actions' names.
func (u unifier) describe(labels []string, texts [][]string) string {
	all := distinct(slices.Concat(texts...))
	holders := map[string][]string{}
	for i, pieces := range texts {
		for _, piece := range pieces {
			if u.terse {
				piece = prose.Fullest(piece, all, labels[i])
			}
			holders[piece] = append(holders[piece], labels[i])
		}
	}
	scopes := []string{""}
	byScope := map[string][]string{}
	for _, piece := range all {
		if have := distinct(holders[piece]); len(have) > 0 {
			s := scope(have, labels)
			scopes, byScope[s] = append(scopes, s), append(byScope[s], piece)
		}
	}
	var parts []string
	for _, s := range distinct(scopes) {
		if len(byScope[s]) > 0 {
			parts = append(parts, strings.TrimPrefix(s+": "+prose.Join(byScope[s]), ": "))
		}
	}
	return strings.Join(parts, "\n")
}

// scope names some of the actions in the shorter way, or gives "" for all of them.
func scope(some, all []string) string {
	has := setOf(some)
	others := slices.DeleteFunc(slices.Clone(all), func(label string) bool { return has[label] })
	switch {
	case len(others) == 0:
		return ""
	case len(others) < len(some)-1:
		return "All but " + strings.Join(others, ", ")
	}
	return "For " + strings.Join(some, ", ")
}

// labelled puts the actions that a schema is for before its description.
func labelled(schema rawjson.Value, scope string) rawjson.Value {
	s := rawjson.AsObject(schema)
	if s == nil {
		return schema
	}
	return s.With("description", rawjson.Quote(strings.TrimSuffix(scope+": "+s.Text("description"), ": "))).JSON()
}

func labelsOf(variants []variant) []string {
	labels := make([]string, len(variants))
	for i, v := range variants {
		labels[i] = v.label
	}
	return labels
}
