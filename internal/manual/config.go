package manual

import (
	"reflect"
	"strings"

	"scrimp/internal/config"
	"scrimp/internal/rawjson"
)

const configExample = `{
  "maxOutputTokens": 4000,       // comments and trailing commas are fine
  "deny": ["github/delete_*"],
  "ask": ["slack/*post*"],
  "mcpServers": {
    "github": {
      "command": "github-mcp-server", "args": ["stdio"],
      "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": "${GITHUB_TOKEN}"},
      "eagerTools": ["get_me"]
    },
    "docs": {"type": "http", "url": "https://docs.example.com/mcp"}
  }
}`

func configPage() string {
	p := newPage("Config", "internal/config")
	p.paragraph("The config is JSON with comments, and a superset of the `mcpServers` block that servers' READMEs show. " +
		"Keys that a client added are ignored, and a near miss of one below is an error. " +
		"For an editor's checks, point `$schema` at [config.schema.json](config.schema.json).")
	p.code("jsonc", configExample)
	p.paragraph("`${NAME}` and `${NAME:-default}` in a server's entry are filled in from the environment when that server starts. " +
		"In a glob, `*` is any run of characters and `?` is one.")
	p.paragraph("## Files")
	p.table([]string{"", "Config", "Cache", "State"}, [][]string{
		{"Linux, or where `XDG_*` says", "`~/.config/scrimp/config.json`", "`~/.cache/scrimp`", "`~/.local/state/scrimp`"},
		{"macOS", "`~/Library/Application Support/scrimp/config.json`", "`~/Library/Caches/scrimp`", "`state` beside the config"},
		{"Windows", "`%AppData%\\scrimp\\config.json`", "`%LocalAppData%\\scrimp\\cache`", "`%LocalAppData%\\scrimp\\state`"},
		{"With `SCRIMP_HOME`", "`$SCRIMP_HOME/config.json`", "`$SCRIMP_HOME/cache`", "`$SCRIMP_HOME/state`"},
	})
	p.paragraph("`--config FILE` reads another config. `SCRIMP_MODELS` moves the embedding models alone.")
	header := []string{"Key", "Type", "Default", "Meaning"}
	p.paragraph("## Settings")
	p.table(header, keyRows("", reflect.ValueOf(*config.Default())))
	p.paragraph("## A server")
	p.paragraph("Each entry of `mcpServers` has a `command` or a `url`. Its name must not hold a `/`.")
	p.table(header, keyRows("", reflect.ValueOf(config.Server{})))
	return p.String()
}

// keyRows describes a struct's keys. Those that are set in it have that default.
func keyRows(prefix string, defaults reflect.Value) [][]string {
	var rows [][]string
	for field, value := range defaults.Fields() {
		name := field.Tag.Get("json")
		if name == "-" {
			continue
		}
		kind := typeText(field.Type)
		if enum := field.Tag.Get("enum"); enum != "" {
			kind = literal(strings.ReplaceAll(enum, ",", "`, `"))
		}
		rows = append(rows, []string{literal(prefix + name), kind, literal(string(defaultOf(value))), field.Tag.Get("doc")})
		if value.Kind() == reflect.Struct {
			rows = append(rows, keyRows(prefix+name+".", value)...)
		}
	}
	return rows
}

func defaultOf(value reflect.Value) rawjson.Value {
	if value.IsZero() || value.Kind() == reflect.Struct {
		return nil
	}
	return rawjson.Marshal(value.Interface())
}

func typeText(t reflect.Type) string {
	switch name := typeName(t); {
	case t == reflect.TypeFor[config.EnvValue]():
		return "string"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Map:
		return name + " of " + typeText(t.Elem())
	default:
		return name
	}
}

// typeName returns JSON Schema's name for a type of the config.
func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.Bool:
		return "boolean"
	case reflect.Int:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.String:
		return "string"
	case reflect.Slice:
		return "array"
	}
	return "object"
}
