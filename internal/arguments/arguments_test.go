package arguments

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scrimp/internal/rawjson"
)

const order = `{"type":"object","required":["id"],"properties":{
	"id":{"type":"integer","maximum":9007199254740993},"note":{"type":"string","format":"date"},"on":{"type":"boolean"},
	"either":{"type":["string","object"]},"maybe":{"type":["string","null"]},"size":{"enum":[1,2,"big"]},
	"word":{"type":"string","pattern":"^(?!no)\\p{L}+$"},
	"rows":{"anyOf":[{"type":"array","items":{"$ref":"#/$defs/row"}},{"type":"null"}]}},
	"$defs":{"row":{"type":"object","properties":{"n":{"type":"number"}},"additionalProperties":false}}}`

// checked returns the arguments to send, or "!" and the problem.
func checked(schema, args string) string {
	checker, _ := Compile([]byte(schema))
	got, err := checker.Check([]byte(args))
	if err != nil {
		return "!" + err.Error()
	}
	return string(got)
}

func TestValidArgumentsKeepTheirBytes(t *testing.T) {
	for _, args := range []string{
		`{ "z": 1.0, "id": 9007199254740993, "note": "not a d\u0061te" }`,
		`{"id":1.0,"either":"{\"a\":1}","maybe":null,"word":"مرحبا","size":"big"}`,
	} {
		if got := checked(order, args); got != args {
			t.Errorf("%s gave %s", args, got)
		}
	}
}

func TestSlipsAreRepaired(t *testing.T) {
	for args, want := range map[string]string{
		`"{\"id\":1}"`: `{"id":1}`,
		`{"id":"9007199254740993","on":"true","note":"5"}`: `{"id":9007199254740993,"on":true,"note":"5"}`,
		`{"id":1,"note":null,"maybe":null}`:                `{"id":1,"maybe":null}`,
		`{"id":1,"rows":"[\"{\\\"n\\\":\\\"1.50\\\"}\"]"}`: `{"id":1,"rows":[{"n":1.50}]}`,
		`{"id":1,"size":"2"}`:                              `{"id":1,"size":2}`,
	} {
		if got := checked(order, args); got != want {
			t.Errorf("%s gave %s", args, got)
		}
	}
}

func TestWrongArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		`null`:                         "missing property 'id'",
		`{"id":null}`:                  "'id'",
		`[1]`:                          "must be a JSON object",
		`{"id":"007"}`:                 "id: got string, want integer",
		`{"id":9007199254740994}`:      "id: maximum",
		`{"id":1,"note":5}`:            "note: got number, want string",
		`{"id":1,"size":"3"}`:          "size: value must be one of",
		`{"id":1,"word":"nope\u001b"}`: "word: ",
		`{"id":1,"rows":[{},{"m":1}]}`: "rows.1: additional properties 'm' not allowed",
		`{"id":1,"rows":[` + strings.Repeat("1,", 99) + `1]}`: "; and 95 more",
	} {
		if got := checked(order, args); got[0] != '!' || !strings.Contains(got, want) || strings.Contains(got, "\x1b") {
			t.Errorf("%.80s gave %s", args, got)
		}
	}
}

func TestEachDialectIsChecked(t *testing.T) {
	for _, schema := range []string{
		`{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"a":{"maximum":1,"exclusiveMaximum":true}}}`,
		`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"exclusiveMaximum":1}}}`,
		`{"$schema":"https://dialect.invalid/","properties":{"a":{"exclusiveMaximum":1}}}`,
		`{"properties":{"a":{"exclusiveMaximum":1},"b":{"items":[{}]}}}`,
	} {
		if checked(schema, `{"a":0}`)[0] == '!' || checked(schema, `{"a":1}`)[0] != '!' {
			t.Errorf("%s was not applied", schema)
		}
	}
}

func TestDoubtLetsACallThrough(t *testing.T) {
	local := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(local, []byte(`false`), 0o600); err != nil {
		t.Fatal(err)
	}
	doubling := `"d0":{"type":"object"}`
	for i := range 60 {
		doubling += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i+1, i)
	}
	args := `{"a":"` + strings.Repeat("a", 60) + `!","n":1}`
	for name, schema := range map[string]string{
		"no schema":        `null`,
		"not an object":    `false`,
		"unknown type":     `{"properties":{"a":{"type":"strng"}}}`,
		"bad pattern":      `{"properties":{"a":{"pattern":"(["}}}`,
		"Python's pattern": `{"properties":{"a":{"pattern":"\\A(?P<x>a+)!\\Z"}}}`,
		"slow pattern":     `{"properties":{"a":{"pattern":"^(a+)+$"}}}`,
		"dangling $ref":    `{"$ref":"#/$defs/gone"}`,
		"looping $ref":     `{"$ref":"#"}`,
		"$ref to a file":   `{"$ref":` + string(rawjson.Quote("file://"+filepath.ToSlash(local))) + `}`,
		"2^60 steps":       `{"$ref":"#/$defs/d60","$defs":{` + doubling + `}}`,
		"a huge number":    `{"properties":{"n":{"minimum":1e999999999}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := checked(schema, args); got != args {
				t.Errorf("got %.200s", got)
			}
		})
	}
	args = `{"ns":[` + strings.Repeat("1e999999,", 2000) + `1]}`
	if got := checked(`{"properties":{"ns":{"uniqueItems":true}}}`, args); got != args {
		t.Errorf("huge numbers gave %.200s", got)
	}
}

func TestUnwrap(t *testing.T) {
	const plain, clashing = `{"properties":{"name":{}}}`, `{"properties":{"args":{},"arguments":{},"wait_for_previous":{}}}`
	for _, c := range []struct{ schema, wrapper, want string }{
		{plain, `{"args":{ "name":1.0 }}`, `{ "name":1.0 }`},
		{plain, `{"args":"{\"name\":1}"}`, `{"name":1}`},
		{plain, `{"arguments":{"name":1}}`, `{"name":1}`},
		{plain, `{"name":1}`, `{"name":1}`},
		{plain, `{"name":1,"args":{}}`, `{"name":1}`},
		{plain, `{"args":{"name":1},"wait_for_previous":true}`, `{"name":1}`},
		{plain, `{"args":""}`, `{}`},
		{plain, `{"args":"null"}`, `{}`},
		{plain, `{"args":{"name":1},"name":2}`, ``},
		{plain, `{"args":[1]}`, ``},
		{clashing, `{"args":["-v"],"wait_for_previous":true}`, `{"args":["-v"],"wait_for_previous":true}`},
		{clashing, `{"arguments":{"a":1}}`, `{"arguments":{"a":1}}`},
		{clashing, `{"args":{"args":["-v"]}}`, `{"args":["-v"]}`},
	} {
		if got, err := Unwrap(rawjson.AsObject([]byte(c.wrapper)), []byte(c.schema)); string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s gave %s, %v", c.wrapper, got, err)
		}
	}
}

func FuzzWhatPassesOncePassesUnchanged(f *testing.F) {
	f.Add([]byte(order), []byte(`{"id":"1","note":null,"rows":"[{\"n\":\"2\"}]"}`))
	f.Add([]byte(`{"oneOf":[{"required":["a"]},{"properties":{"a":{"not":{}}}}]}`), []byte(`{"a":null,"a":"1"}`))
	f.Fuzz(func(t *testing.T, schema, args []byte) {
		if !rawjson.Valid(schema) || !rawjson.Valid(args) {
			return
		}
		checker, _ := Compile(schema)
		sent, err := checker.Check(bytes.TrimSpace(args))
		if err != nil || sent == nil {
			return
		}
		if again, err := checker.Check(sent); !rawjson.Valid(sent) || sent.Kind() != '{' || err != nil || !bytes.Equal(again, sent) {
			t.Fatalf("%s became %s, then %s (%v)", args, sent, again, err)
		}
	})
}
