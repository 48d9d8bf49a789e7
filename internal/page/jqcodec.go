package page

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/itchyny/gojq"

	"scrimp/internal/rawjson"
)

// codec carries values to gojq and back. gojq's objects are maps, so the codec
// remembers how each was written, and one that comes back unchanged keeps its
// key order. Numbers keep their digits.
type codec struct {
	filter  string
	written map[unsafe.Pointer]string
}

// decode returns the value at an offset, and where it ends.
func (c *codec) decode(data string, at int) (value any, end int) {
	if !isContainer(data[at:]) {
		end = valueEnd(data, at)
		switch data[at] {
		case '"':
			return unquote(data[at:end]), end
		case 't', 'f':
			return data[at] == 't', end
		case 'n':
			return nil, end
		}
		return json.Number(data[at:end]), end
	}
	list, object := []any{}, map[string]any(nil)
	if data[at] == '{' {
		object = map[string]any{}
	}
	for end = at + 1; data[end] != closer(data[at]); {
		if data[end] == ',' {
			end++
		}
		if object == nil {
			value, end = c.decode(data, end)
			list = append(list, value)
		} else {
			colon := stringEnd(data, end)
			name := unquote(data[end:colon])
			object[name], end = c.decode(data, colon+1)
		}
	}
	if end++; object == nil {
		return list, end
	}
	c.written[reflect.ValueOf(object).UnsafePointer()] = data[at:end]
	return object, end
}

// encode writes a value. The keys of a new object follow the filter's text.
func (c *codec) encode(out []byte, value any) []byte {
	switch value := value.(type) {
	case []any:
		out = append(out, '[')
		for i, item := range value {
			if i > 0 {
				out = append(out, ',')
			}
			out = c.encode(out, item)
		}
		return append(out, ']')
	case map[string]any:
		if written, ok := c.written[reflect.ValueOf(value).UnsafePointer()]; ok {
			return append(out, written...)
		}
		out = append(out, '{')
		for i, name := range slices.SortedFunc(maps.Keys(value), c.compareNames) {
			if i > 0 {
				out = append(out, ',')
			}
			out = c.encode(append(rawjson.AppendQuote(out, name), ':'), value[name])
		}
		return append(out, '}')
	}
	scalar, _ := gojq.Marshal(value)
	return append(out, scalar...)
}

func (c *codec) compareNames(a, b string) int {
	built := c.filter[strings.IndexByte(c.filter, '{')+1:]
	return cmp.Or(cmp.Compare(uint(strings.Index(built, a)), uint(strings.Index(built, b))), cmp.Compare(a, b))
}
