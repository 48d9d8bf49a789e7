package page

import (
	"cmp"
	"context"
	"fmt"
	"unsafe"

	"github.com/itchyny/gojq"

	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/worker"
)

// A filter may write maxOutput bytes more than twice the value's size.
const maxOutput = 8 << 20

var jqJob = worker.New("jq", func(parent *worker.Parent) error {
	request := parent.Receive()
	output, err := runFilter(string(request[0]), whole(request[1]))
	if err == nil {
		parent.Send(worker.Message{protocol.TextResult(output)})
	}
	return err
})

func whole(body rawjson.Value) string { return compact(view(protocol.ParseToolResult(body).Whole())) }

// filter returns a jq filter's output on a result, as a result.
func (p *Pager) filter(ctx context.Context, body rawjson.Value, filter string) (rawjson.Value, error) {
	if len(filter) > maxQuery {
		return nil, fmt.Errorf("jq: the filter is longer than %d KB", maxQuery>>10)
	}
	answer, err := p.inChild(ctx, jqJob, filter, body)
	if err != nil {
		return nil, fmt.Errorf("jq: %s\n%s", brief(err.Error(), 300), shapeOf(whole(body)))
	}
	return answer[0], nil
}

// shapeOf tells the writer of a filter what it is applied to.
func shapeOf(value string) string {
	return state(append([]fact{factf("The value's shape (fromjson parses a string that holds JSON):")}, describeJSON(value)...), 300)
}

// runFilter applies a filter to compact JSON. Each output takes a line, with
// strings unquoted, as from jq -rc. The filter has no environment, input or modules.
func runFilter(filter, value string) (string, error) {
	query, err := gojq.Parse(filter)
	if err != nil {
		return "", err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return "", err
	}
	c := codec{filter: filter, written: map[unsafe.Pointer]string{}}
	input, _ := c.decode(value, 0)

	var out []byte
	limit, count := maxOutput+2*len(value), 0
	for outputs := code.Run(input); ; count++ {
		v, ok := outputs.Next()
		if halt, halted := v.(*gojq.HaltError); !ok || halted && halt.Value() == nil {
			break
		}
		if count > 0 {
			out = append(out, '\n')
		}
		switch v := v.(type) {
		case error:
			return "", v
		case string:
			out = append(out, v...)
		default:
			out = c.encode(out, v)
		}
		if len(out) > limit {
			return "", fmt.Errorf("the output passed the limit of %d MB: select less", limit>>20)
		}
	}
	if count == 0 {
		return "The filter gave no output.", nil
	}
	return cmp.Or(view(out), `""`), nil
}
