package arguments

import (
	"errors"

	"scrimp/internal/rawjson"
)

// Unwrap finds a tool's arguments in those of a generic call, less its "tool".
// Models put them under "args", as an object or a string of JSON, or beside it.
// Both at once is refused.
func Unwrap(wrapper rawjson.Object, schema rawjson.Value) (rawjson.Value, error) {
	if len(wrapper) == 1 && wrapper[0].Name == "args" && wrapper[0].Value.Kind() == '{' {
		return wrapper[0].Value, nil
	}
	own := rawjson.AsObject(schema).Object("properties")
	if !own.Has(clientKey) {
		wrapper = wrapper.Without(clientKey)
	}
	key := "args"
	if !wrapper.Has(key) && !own.Has("arguments") {
		key = "arguments"
	}
	args, beside := wrapper.Get(key), wrapper.Without(key)
	if decoded := decodeString(args); decoded.Kind() == '{' || decoded.Kind() == 'n' {
		args = decoded
	}
	empty := rawjson.IsNull(args) || string(args) == `""` || args.Kind() == '{' && len(rawjson.AsObject(args)) == 0
	switch {
	case empty:
		return beside.JSON(), nil
	case args.Kind() != '{' && own.Has(key): // the tool's own parameter of that name
		return wrapper.JSON(), nil
	case args.Kind() != '{':
		return nil, errors.New(`"args" must be a JSON object`)
	case len(beside) > 0:
		return nil, errors.New(`some are in "args" and some beside it: put them all in "args"`)
	}
	return args, nil
}

// clientKey is a parameter that Gemini CLI adds to every tool for its own use.
const clientKey = "wait_for_previous"
