package page

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unsafe"

	"github.com/itchyny/gojq"

	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/worker"
)

// A filter may write maxOutput bytes more than twice the value's size.
const maxOutput = 8 << 20

// jqJob answers with the output as a result, and a remark on it.
var jqJob = worker.New("jq", func(parent *worker.Parent) error {
	request := parent.Receive()
	out, err := filterResult(string(request[0]), request[1])
	if err != nil {
		return err
	}
	remark := ""
	if !out.telling {
		remark = shapeOf(request[1])
	}
	parent.Send(worker.Message{protocol.TextResult(out.text), []byte(remark)})
	return nil
})

// filter returns a jq filter's output on a result, as a result. When that is
// nothing or null, the remark gives the value's shape.
func (p *Pager) filter(ctx context.Context, body rawjson.Value, filter string) (output rawjson.Value, remark string, err error) {
	if len(filter) > maxQuery {
		return nil, "", fmt.Errorf("jq: the filter is longer than %d KB", maxQuery>>10)
	}
	answer, err := p.inChild(ctx, jqJob, filter, body)
	if err != nil {
		return nil, "", fmt.Errorf("jq: %s\n%s", brief(err.Error(), 300), shapeOf(body))
	}
	return answer[0], string(answer[1]), nil
}

func whole(body rawjson.Value) compacted {
	value, _ := parseJSON(view(protocol.ParseToolResult(body).Whole()))
	return value
}

// shapeOf tells the writer of a filter what it is applied to.
func shapeOf(body rawjson.Value) string {
	return state(append([]fact{factf("The value's shape:")}, describeJSON(whole(body))...), 300)
}

// filterResult applies a filter to the whole result. A model writes its filter
// for what the pages show, which the whole may hold only as a string or a
// member. So a filter that makes no sense of the whole is tried on that.
func filterResult(filter string, body rawjson.Value) (output, error) {
	value := whole(body).text
	out, err := runFilter(filter, value)
	// From a member that is missing, a filter can still make something: its length is 0.
	name := firstName(filter)
	made, astray := err == nil && out.telling, name != "" && value[0] == '{' && !hasMember(value, name)
	if made && !astray {
		return out, nil
	}
	main := parse(body).largest()
	shown := []string{main.text}
	if !main.json {
		inner, _ := embeddedJSON(main.text)
		shown = []string{view(rawjson.Quote(main.text)), inner.text}
	}
	for _, other := range shown {
		if other != "" && other != value && (!made || hasMember(other, name)) {
			if second, err := runFilter(filter, other); err == nil && second.telling {
				return second, nil
			}
		}
	}
	return out, err
}

// firstName returns the name after a filter's first dot, if there is one.
func firstName(filter string) string {
	_, rest, _ := strings.Cut(filter, ".")
	if end := strings.IndexFunc(rest, notInName); end >= 0 {
		return rest[:end]
	}
	return rest
}

func hasMember(object, name string) bool {
	for quoted := range items(object) {
		if unquote(quoted) == name {
			return true
		}
	}
	return false
}

// output is what a filter gave: a line for each value, with strings unquoted, as from jq -rc.
type output struct {
	text    string
	telling bool // there was a value other than null
}

// runFilter applies a filter to compact JSON. It has no environment, input or modules.
func runFilter(filter, value string) (output, error) {
	query, err := gojq.Parse(filter)
	if err != nil {
		return output{}, err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return output{}, err
	}
	c := codec{filter: filter, written: map[unsafe.Pointer]string{}}
	input, _ := c.decode(value, 0)

	var out []byte
	limit, count, telling := maxOutput+2*len(value), 0, false
	for outputs := code.Run(input); ; count++ {
		v, ok := outputs.Next()
		if halt, halted := v.(*gojq.HaltError); !ok || halted && halt.Value() == nil {
			break
		}
		if telling = telling || v != nil; count > 0 {
			out = append(out, '\n')
		}
		switch v := v.(type) {
		case error:
			return output{}, v
		case string:
			out = append(out, v...)
		default:
			out = c.encode(out, v)
		}
		if len(out) > limit {
			return output{}, fmt.Errorf("the output passed the limit of %d MB: select less", limit>>20)
		}
	}
	if count == 0 {
		return output{text: "The filter gave no output."}, nil
	}
	return output{cmp.Or(view(out), `""`), telling}, nil
}
