package slim

import (
	"slices"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/slim/prose"
)

// leastReferred is the shortest sentence or schema that is referred to and not repeated, in bytes.
const leastReferred = 100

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

// saidOnce shortens the later copies, in one parameter's description, of each long sentence of its variants' fields.
func saidOnce(description string, variants []variant) string {
	const leastShortened, opening = 70, 3 // bytes, and words
	if len(description) > prose.MaxText {
		return description
	}
	var sentences []string
	for _, v := range variants {
		for _, field := range textsOf(v.schema, "") {
			sentences = append(sentences, prose.Sentences(field.text)...)
		}
	}
	for _, sentence := range distinct(sentences) {
		sentence = strings.TrimSuffix(sentence, ".")
		words := strings.Fields(sentence)
		if len(sentence) < leastShortened || len(words) < 3*opening {
			continue
		}
		// The opening words must lead back to this sentence and no other.
		short := strings.Join(words[:opening], " ")
		if before, after, ok := strings.Cut(description, sentence); ok && !strings.Contains(before+strings.ReplaceAll(after, sentence, ""), short) {
			description = before + sentence + strings.ReplaceAll(after, sentence, short+"… as above")
		}
	}
	return description
}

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
