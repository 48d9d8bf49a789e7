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

// unifiedProperties lists each of the actions' parameters once.
func unifiedProperties(labels []string, f family, trim bool) rawjson.Object {
	var names []string
	variants := map[string][]variant{}
	for i, m := range f {
		for _, p := range m.parameters {
			names = append(names, p.Name)
			variants[p.Name] = append(variants[p.Name], variant{labels[i], p.Value})
		}
	}
	if trim {
		for _, name := range distinct(names) {
			for i, v := range variants[name] {
				variants[name][i].schema = withoutCopies(v.schema, name, variants)
			}
		}
	}
	var out rawjson.Object
	for _, name := range distinct(names) {
		out = append(out, rawjson.Member{Name: name, Value: unify(name, variants[name], trim)})
	}
	if trim {
		referBack(out, labels)
	}
	return out
}

// leastSpelledSaving is what spelling out a nested type has to save, in bytes, where a schema would do.
const leastSpelledSaving = 20

// unify returns a schema that accepts what any of the variants does. Where
// they differ in shape, it has their outer types, and its description spells
// out each action's type as a signature does. Trimming does that to a large
// nested type too.
func unify(name string, variants []variant, trim bool) rawjson.Value {
	shapes := make([]string, len(variants))
	for i, v := range variants {
		shapes[i] = shapeOf(v.schema)
	}
	spelled := described(outerSchema(variants), name, variants, trim, typePieces(variants))
	shared := rawjson.AsObject(variants[0].schema)
	if len(distinct(shapes)) > 1 || shared == nil {
		return spelled
	}
	kept := described(shared, name, variants, trim, nil)
	if trim && strings.Contains(shapes[0], `"properties":`) && len(spelled)+leastSpelledSaving <= len(kept) {
		return spelled
	}
	return kept
}

// limitKeywords may differ within a shape. The description then gives each action's.
var limitKeywords = []string{"default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems", "format", "pattern"}

func shapeOf(schema rawjson.Value) string {
	s := rawjson.AsObject(schema)
	if s == nil {
		return string(schema)
	}
	s = s.Without(limitKeywords...).Without("description", "title")
	slices.SortFunc(s, func(a, b rawjson.Member) int { return strings.Compare(a.Name, b.Name) })
	return string(s.JSON())
}

// described gives out the limits that all the variants have, and a
// description of the rest. types holds more to say of each variant, or is nil.
func described(out rawjson.Object, name string, variants []variant, trim bool, types [][]string) rawjson.Value {
	labels := make([]string, len(variants))
	schemas := make([]rawjson.Object, len(variants))
	texts := make([][]string, len(variants))
	for i, v := range variants {
		labels[i], schemas[i] = v.label, rawjson.AsObject(v.schema)
		texts[i] = pieces(schemas[i].Text("description"))
		if trim {
			texts[i] = prose.WithoutEmptyOpening(texts[i], prose.VocabularyOf(name), prose.VocabularyOf(v.label))
		}
	}
	if trim {
		withoutStrayLeads(name, labels, texts)
		prose.WithoutEchoes(texts)
	}
	for i := range types {
		if values := stringsOf(schemas[i].Array("enum")); !trim || !explainsAll(texts[i], values) {
			texts[i] = append(texts[i], types[i]...)
		}
	}
	for _, keyword := range limitKeywords {
		value := schemas[0].Get(keyword)
		if trim && goesWithoutSaying(name, keyword, schemas) {
			out = out.Without(keyword)
			continue
		}
		if !slices.ContainsFunc(schemas, func(s rawjson.Object) bool { return string(s.Get(keyword)) != string(value) }) {
			out = out.With(keyword, value)
			continue
		}
		out = out.Without(keyword)
		for i, s := range schemas {
			if s.Has(keyword) && (!trim || !saysFormat(s, keyword)) {
				texts[i] = append(texts[i], limitNote(keyword, s.Get(keyword)))
			}
		}
	}
	description := strings.Join(byScope(labels, texts), "\n")
	if trim {
		var sources []string
		for _, v := range variants {
			for _, field := range textsOf(v.schema, "") {
				sources = append(sources, field.text)
			}
		}
		description = saidOnce(description, sources)
	}
	return out.With("description", optionalText(description)).JSON()
}

// outerSchema accepts every value of the variants' outermost types.
func outerSchema(variants []variant) rawjson.Object {
	var types, items []string
	for _, v := range variants {
		for _, s := range branchesOf(rawjson.AsObject(v.schema)) {
			types = append(types, outerTypes(s)...)
			if slices.Contains(typesOf(s), "array") {
				items = append(items, outerTypes(s.Object("items"))...)
			}
		}
	}
	return schemaOfTypes(types, schemaOfTypes(items, nil))
}

func branchesOf(s rawjson.Object) []rawjson.Object {
	if !s.Has("anyOf") || s.Has("type") {
		return []rawjson.Object{s}
	}
	var branches []rawjson.Object
	for _, branch := range s.Array("anyOf") {
		branches = append(branches, branchesOf(rawjson.AsObject(branch))...)
	}
	return branches
}

// outerTypes is typesOf, with "" for a schema that names none.
func outerTypes(s rawjson.Object) []string {
	switch {
	case !s.Has("type"):
		return []string{""}
	case s.True("nullable"):
		return append(typesOf(s), "null")
	}
	return typesOf(s)
}

func schemaOfTypes(types []string, items rawjson.Object) rawjson.Object {
	types = distinct(types)
	if len(types) == 0 || slices.Contains(types, "") {
		return nil
	}
	var branches []rawjson.Value
	for _, name := range types {
		branch := rawjson.Object{{Name: "type", Value: rawjson.Quote(name)}}
		if name == "array" {
			branch = branch.With("items", items.JSON())
		}
		if name != "integer" || !slices.Contains(types, "number") {
			branches = append(branches, branch.JSON())
		}
	}
	return rawjson.AsObject(anyOf(branches))
}

// typePieces spells out each variant's type, where the outer schema does not
// say it all. Objects come field by field, so that a shared field is said once.
func typePieces(variants []variant) [][]string {
	outer := spell(outerSchema(variants))
	out, core := make([][]string, len(variants)), enumCore(variants)
	for i, v := range variants {
		s := rawjson.AsObject(v.schema).Without(limitKeywords...).Without("description")
		fields := s.Object("properties")
		if outer != "object" || len(variants) == 1 || len(fields) == 0 || len(s.Without("type", "properties", "required")) > 0 {
			if values := stringsOf(s.Array("enum")); len(core) >= leastCore && len(values) > 0 {
				out[i] = enumPieces(values, core)
			} else if text := spell(s); text != outer && text+outer != "integernumber" && text+"|null" != outer {
				out[i] = []string{text}
			}
			continue
		}
		for _, p := range fields {
			field := rawjson.Object{{Name: "properties", Value: rawjson.Object{p}.JSON()}}
			if slices.Contains(requiredOf(s), p.Name) {
				field = field.With("required", stringArray([]string{p.Name}))
			}
			out[i] = append(out[i], spell(field))
		}
	}
	return out
}

// leastCore is how many values enums must share for those to be listed once.
const leastCore = 8

// enumCore returns the values that all the enums among the variants have, if those hold only strings.
func enumCore(variants []variant) []string {
	var enums [][]string
	for _, v := range variants {
		values := rawjson.AsObject(v.schema).Array("enum")
		if len(stringsOf(values)) < len(values) {
			return nil
		} else if len(values) > 0 {
			enums = append(enums, stringsOf(values))
		}
	}
	return common(enums)
}

// enumPieces spells an enum as the core that it shares, and the rest.
func enumPieces(values, core []string) []string {
	spelled := func(values []string) string { return spell(rawjson.Object{{Name: "enum", Value: stringArray(values)}}) }
	shared := setOf(core)
	if rest := slices.DeleteFunc(values, func(value string) bool { return shared[value] }); len(rest) > 0 {
		return []string{spelled(core), "also " + spelled(rest)}
	}
	return []string{spelled(core)}
}

// pieces splits a description into what can be shared: its sentences, or all of it when it has lines.
func pieces(text string) []string {
	if strings.Contains(text, "\n") {
		return []string{text}
	}
	return prose.Sentences(text)
}
