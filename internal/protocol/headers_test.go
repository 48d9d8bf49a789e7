package protocol

import (
	"strings"
	"testing"
)

func FuzzAnyTextFitsAHeader(f *testing.F) {
	for _, seed := range []string{"plain", " padded", "a\r\nX: y", "é", "=?base64?YQ==?=", "=?base64?=", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value := EncodeHeader(text)
		if got, ok := DecodeHeader(value); !ok || got != text || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Fatalf("%q went as %q and came back as %q", text, value, got)
		}
	})
}

func TestParamHeadersRepeatTheirArguments(t *testing.T) {
	headers, err := ParamHeaders([]byte(`{"properties":{"x-mcp-header":{"type":"string","default":{"x-mcp-header":1}},
		"in":{"properties":{"n":{"type":"integer","x-mcp-header":"N"}}}}}`))
	if err != nil || len(headers) != 1 || headers[0].Name != "Mcp-Param-N" {
		t.Fatalf("got %v, %v", headers, err)
	}
	for value, want := range map[string]string{
		`9007199254740993`: "9007199254740993", `4.0e1`: "40", `false`: "false", `"\u0061"`: "a", `null`: "", `1.5`: "", `1e999999999`: "", `{}`: "",
	} {
		if got, ok := headers[0].Value([]byte(`{"in":{"n":` + value + `}}`)); got != want || ok != (want != "") {
			t.Errorf("%s gave %q", value, got)
		}
	}
}

func TestInvalidHeaderAnnotations(t *testing.T) {
	const good = `{"type":"string","x-mcp-header":"A"}`
	nested := func(depth int) string {
		return strings.Repeat(`{"properties":{"a":`, depth) + good + strings.Repeat("}}", depth)
	}
	if _, err := ParamHeaders([]byte(nested(64))); err != nil {
		t.Error(err)
	}
	for schema, want := range map[string]string{
		good: "is not on a",
		`{"properties":{"a":{"type":"number","x-mcp-header":"A"}}}`:           "is not on a",
		`{"properties":{"a":{"items":` + good + `}}}`:                         "is not on a",
		`{"anyOf":[` + nested(1) + `]}`:                                       "is not on a",
		`{"$defs":{"default":` + nested(1) + `}}`:                             "is not on a",
		`{"properties":{"a":{"type":"string","x-mcp-header":"A: b"}}}`:        "is no header name",
		`{"properties":{"a":` + good + `,"b":` + strings.ToLower(good) + `}}`: "is used twice",
		nested(65): "too deep",
	} {
		if _, err := ParamHeaders([]byte(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s gave %v", schema, err)
		}
	}
}
