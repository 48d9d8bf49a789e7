package slim

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/slim/prose"
)

// leastReferred is the shortest sentence or schema that is referred to and not repeated, in bytes.
const leastReferred = 80

// referBack replaces a long sentence that an earlier parameter has too, such as a list of values, with that parameter's name.
func referBack(properties rawjson.Object, labels []string) {
	first := map[string]string{}
	for i, p := range properties {
		s := rawjson.AsObject(p.Value)
		text := s.Text("description")
		for _, piece := range prose.Pieces(text) {
			if scope, rest, ok := strings.Cut(piece, ": "); ok && slices.ContainsFunc(labels, func(label string) bool { return strings.HasSuffix(scope, label) }) {
				piece = rest
			}
			if owner, ok := first[piece]; ok && owner != p.Name {
				text = strings.Replace(text, piece, "See also "+owner+".", 1)
				properties[i].Value = s.With("description", rawjson.Quote(text)).JSON()
			} else if len(piece) >= leastReferred && !strings.ContainsAny(piece, "{\n") {
				first[piece] = p.Name
			}
		}
	}
}

// saidOnce shortens the later copies, in a parameter's description, of each long
// clause of the texts that it was made from. A warning is never shortened.
func saidOnce(description string, texts []string) string {
	const leastShortened, opening = 55, 3 // bytes, and words
	if len(description) > maxSaidOnce {
		return description
	}
	var clauses []string
	for _, text := range texts {
		for _, sentence := range prose.Pieces(text) {
			clauses = append(clauses, strings.Split(strings.TrimSuffix(sentence, "."), "; ")...)
		}
	}
	for _, clause := range distinct(clauses) {
		words := strings.Fields(clause)
		if len(clause) < leastShortened || len(words) < opening || strings.Contains(clause, "\n") || strings.HasSuffix(clause, ".") || prose.Warns(clause) {
			continue
		}
		// The opening words must lead back to this clause and no other.
		short, parts := strings.Join(words[:min(opening, len(words)-1)], " "), strings.Split(description, clause)
		goesOn := func(after string) bool {
			return after != "" && !strings.ContainsAny(after[:1], ".;)\n") || strings.HasPrefix(after, "..")
		}
		if len(parts) > 2 && 2*len(short) < len(clause) && !strings.Contains(strings.Join(parts, ""), short) && !slices.ContainsFunc(parts[1:], goesOn) {
			description = parts[0] + clause + strings.Join(parts[1:], short+"… as above")
		}
	}
	return description
}

// maxSaidOnce is the longest description that is searched for copies, in bytes.
const maxSaidOnce = 16 << 10

// sameAsParameter stands for a field that has the name and the type of a parameter.
const sameAsParameter = "as the parameter"

// withoutCopies replaces each large field that is a copy of a parameter with a
// reference to it: a tool that creates many of a thing repeats the parameters
// of the one that creates one.
func withoutCopies(schema rawjson.Value, owner string, parameters map[string][]variant) rawjson.Value {
	s := rawjson.AsObject(schema)
	if s.Object("items").Has("properties") {
		return s.With("items", withoutCopies(s.Get("items"), owner, parameters)).JSON()
	}
	fields := s.Object("properties")
	for i, field := range fields {
		if field.Name != owner && len(field.Value) >= leastReferred && isCopy(field.Value, parameters[field.Name]) {
			fields[i].Value = rawjson.Object{{Name: "description", Value: rawjson.Quote(sameAsParameter)}}.JSON()
			schema = s.With("properties", fields.JSON()).JSON()
		}
	}
	return schema
}

// isCopy reports whether every variant has the type of a schema, and one says all of it that binds.
func isCopy(schema rawjson.Value, variants []variant) bool {
	said := prose.Vocabulary{}
	for _, v := range variants {
		if string(bare(v.schema)) != string(bare(schema)) {
			return false
		}
		said.Add(string(v.schema))
	}
	for _, text := range textsOf(schema, "") {
		if prose.Binds(text.text) && !prose.Restates(text.text, said) {
			return false
		}
	}
	return len(variants) > 0
}

// bare returns a schema without its descriptions.
func bare(schema rawjson.Value) rawjson.Value {
	s := rawjson.AsObject(schema)
	if s == nil {
		return schema
	}
	return mapSubschemas(s.Without("description"), func(_, _ string, sub rawjson.Value) rawjson.Value { return bare(sub) }).JSON()
}
