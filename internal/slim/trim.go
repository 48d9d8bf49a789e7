package slim

import (
	"slices"
	"strconv"
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
	"scrimp/internal/slim/prose"
)

// allowance is the room for what is neither a tool's purpose nor a warning, a rule or a measure.
type allowance struct {
	tool, parameter prose.Room
	// alike trims a parameter's text the same way each time, so that a merged tool can say it once.
	alike bool
}

var (
	listedAllowance = allowance{tool: prose.Room{Advice: 160, Rest: 200, First: 400}, parameter: prose.Room{Advice: 110, Rest: 20, First: 400}}
	// An action has less to explain: it stands beside those that it could be taken for.
	actionAllowance = allowance{tool: prose.Room{Advice: 100}, parameter: prose.Room{Advice: 60}, alike: true}
)

// trimmer trims one server's tools, in their order.
type trimmer struct {
	room        allowance
	boilerplate prose.Boilerplate
	told        map[[2]string]int // how often each parameter's name and description have come
	trimmed     map[string]string // by all that the outcome depends on, but for the tool
}

func trimAll(tools []*catalog.Tool, room allowance) []*catalog.Tool {
	texts := make([]string, len(tools))
	for i, t := range tools {
		texts[i] = t.Description
	}
	tr := &trimmer{room, prose.FindBoilerplate(texts), map[[2]string]int{}, map[string]string{}}
	out := make([]*catalog.Tool, len(tools))
	for i, t := range tools {
		out[i] = tr.trimTool(t)
	}
	return out
}

// trimTool returns a tool with shorter texts and a schema that accepts the same inputs.
func (tr *trimmer) trimTool(t *catalog.Tool) *catalog.Tool {
	fields := t.Fields
	context := prose.Tool{Name: t.Name, Room: tr.room.tool, Boilerplate: tr.boilerplate}
	if isDestructive(t) {
		context.Room.Rest += destructiveRoom
	}
	if found := surveyOf(t.InputSchema); found.sound {
		around := prose.VocabularyOf(t.Server, t.Name, opening(t.Description))
		fields = fields.With("inputSchema", schemaTrimmer{tr, found}.trim(t.InputSchema, "", []prose.Vocabulary{around}, true))
		context.Parameters, context.Values, context.FreeForm = found.descriptions, found.values[:min(len(found.values), maxValues)], found.freeForm
	}
	if t.Description != "" {
		fields = fields.With("description", rawjson.Quote(context.Trim(t.Description)))
	}
	return rebuilt(t, fields)
}

// destructiveRoom is added for a tool that destroys, any sentence of which may be a warning in words that no rule knows.
const destructiveRoom = 100

func isDestructive(t *catalog.Tool) bool {
	return !t.ReadOnly && parseName(prose.Words(t.Name), "").effect == destroys
}

// opening returns the start of a description's first sentence.
func opening(description string) string {
	const most = 120
	first, _, _ := strings.Cut(strings.TrimSpace(description), ". ")
	return safetext.Cut(first, most)
}

type schemaTrimmer struct {
	*trimmer
	*survey
}

// trim shortens the schema of the parameter called name.
func (t schemaTrimmer) trim(schema rawjson.Value, name string, around []prose.Vocabulary, root bool) rawjson.Value {
	s := rawjson.AsObject(schema)
	if s == nil {
		return schema
	}
	inside := append(slices.Clip(around), prose.VocabularyOf(name))
	s = mapSubschemas(s, func(keyword, child string, sub rawjson.Value) rawjson.Value {
		switch {
		case root && isDefinitions(keyword) && !t.used[[2]string{keyword, child}]:
			return nil
		case child == "":
			return t.trim(sub, name, around, false)
		}
		return t.trim(sub, child, inside, false)
	})
	if !t.fixed {
		s = simplified(s)
	}
	if !s.Has("description") && !prose.Restates(s.Text("title"), inside...) && !root {
		s = s.With("description", s.Get("title"))
	}
	if text := s.Text("description"); s.Has("description") {
		s = s.With("description", optionalText(t.trimParameter(parameterOf(name, s, around), text)))
	}
	s = withShortExample(s)
	return slices.DeleteFunc(s, func(m rawjson.Member) bool { return t.isIdle(m, root) }).JSON()
}

func (tr *trimmer) trimParameter(p prose.Parameter, text string) string {
	if p.Room = tr.room.parameter; !tr.room.alike {
		p.Repeats = tr.told[[2]string{p.Name, text}]
		tr.told[[2]string{p.Name, text}]++
		return p.Trim(text)
	}
	key := strings.Join(append([]string{p.Name, text, p.Type, p.Default, p.Min, p.Max, strconv.FormatBool(p.Structured)}, p.Values...), "\x00")
	if _, ok := tr.trimmed[key]; !ok {
		tr.trimmed[key] = p.Trim(text)
	}
	return tr.trimmed[key]
}

// maxValues is how many of the values of enums a text is searched for.
const maxValues = 256

func parameterOf(name string, s rawjson.Object, around []prose.Vocabulary) prose.Parameter {
	p := prose.Parameter{Name: name, Type: s.Text("type"), Around: around, Default: string(s.Get("default"))}
	if text, ok := rawjson.Unquote(s.Get("default")); ok {
		p.Default = text
	}
	p.Min, p.Max = string(s.Get("minimum")), string(s.Get("maximum"))
	items := s.Object("items")
	p.Values = stringsOf(append(s.Array("enum"), items.Array("enum")...))
	p.Values = p.Values[:min(len(p.Values), maxValues)]
	p.Structured = !isBlank(s.Get("properties")) || !isBlank(items.Get("properties"))
	return p
}

// maxExample is the longest value that is kept of "examples", in bytes.
const maxExample = 60

// withShortExample keeps the first of the examples of a string, which may be all that shows its format.
func withShortExample(s rawjson.Object) rawjson.Object {
	examples := append(s.Array("examples"), s.Get("example"))
	first := examples[0]
	s = s.Without("example", "examples")
	if first.Kind() != '"' || len(first) > maxExample || s.Has("enum") || s.Has("format") || s.Has("default") ||
		!strings.ContainsAny(string(first), "0123456789/:@=*") {
		return s
	}
	return s.With("description", rawjson.Quote(strings.TrimSpace(s.Text("description")+" e.g. "+string(first))))
}

// isIdle reports whether a keyword neither limits the input nor tells a model anything.
func (t schemaTrimmer) isIdle(m rawjson.Member, root bool) bool {
	value := string(m.Value)
	switch m.Name {
	case "title", "$comment", "externalDocs", "xml":
		return true
	case "$schema":
		return !t.dialect
	case "$id":
		return len(t.heights) == 0
	case "default":
		return isBlank(m.Value) || value == "false" // a flag is off unless it is set
	case "format":
		return slices.Contains([]string{`"int32"`, `"int64"`, `"float"`, `"double"`}, value)
	case "required", "$defs", "definitions":
		return isBlank(m.Value)
	case "minLength", "minItems", "minProperties":
		return value == "0"
	case "uniqueItems", "deprecated", "readOnly", "writeOnly", "nullable":
		return value == "false"
	case "properties":
		return value == "{}" && !root // some APIs want it at the root
	case "additionalProperties":
		return (value == "true" || value == "{}") && !t.fixed && !t.dialect && !root
	case "propertyNames":
		return value == `{"type":"string"}` && !t.fixed
	}
	return strings.HasPrefix(m.Name, "x-") && !t.fixed
}

// simplified writes a union in a shorter way that accepts the same values.
func simplified(s rawjson.Object) rawjson.Object {
	branches := distinct(s.Array("anyOf"))
	if len(branches) == 0 {
		return s
	}
	only := rawjson.AsObject(branches[0])
	if len(branches) > 1 {
		only = asEnum(branches)
	}
	// The keywords beside the union must not meet those inside it.
	beside := s.Without("anyOf", "description", "default", "title")
	if only == nil || len(beside) > 0 || only.Has("$ref") || slices.ContainsFunc(only, func(m rawjson.Member) bool { return s.Has(m.Name) }) {
		return s.With("anyOf", rawjson.Array(branches...))
	}
	return append(only, s.Without("anyOf")...)
}

// asEnum returns the enum that a union of string constants amounts to, or nil.
func asEnum(branches []rawjson.Value) rawjson.Object {
	var values []rawjson.Value
	for _, raw := range branches {
		branch := rawjson.AsObject(raw)
		if branch.Get("const").Kind() != '"' || len(branch) != 2 || branch.Text("type") != "string" {
			return nil
		}
		values = append(values, branch.Get("const"))
	}
	return rawjson.Object{{Name: "type", Value: rawjson.Quote("string")}, {Name: "enum", Value: rawjson.Array(distinct(values)...)}}
}
