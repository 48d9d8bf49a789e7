package mockmodel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scrimp/internal/rawjson"
)

// anthropic is the Messages API, as Claude Code uses it.
type anthropic struct{}

func (anthropic) read(request rawjson.Object) *turn {
	if len(request.Array("tools")) == 0 {
		return nil
	}
	t := &turn{}
	for _, message := range objects(request, "messages") {
		for _, block := range objects(message, "content") {
			if block.Text("type") == "tool_result" {
				t.add(block.Text("tool_use_id"), textOf(block, "content"))
			}
		}
	}
	return t
}

func (anthropic) answer(request rawjson.Object, t *turn, call *Call) []string {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Done."}`, "end_turn"
	id := "end"
	if call != nil {
		name, args := "mcp__"+call.Server+"__"+call.Tool, call.Args
		id = t.nextID(callID)
		if tools := objects(request, "tools"); !has(tools, "name", name) && has(tools, "name", "ToolSearch") && !t.searched {
			id, name, args = t.nextID(searchID), "ToolSearch", `{"query":"select:`+name+`"}`
		}
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, name)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, rawjson.Quote(args)), "tool_use"
	}
	return []string{
		`{"type":"message_start","message":{"id":"msg_` + id + `","type":"message","role":"assistant","model":"mock","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

func has(list []rawjson.Object, key, value string) bool {
	return slices.ContainsFunc(list, func(o rawjson.Object) bool { return o.Text(key) == value })
}

// responses is OpenAI's Responses API, in each of Codex's three modes.
type responses struct{}

func (responses) read(request rawjson.Object) *turn {
	t := &turn{}
	for _, item := range objects(request, "input") {
		if strings.HasSuffix(item.Text("type"), "_output") {
			t.add(item.Text("call_id"), textOf(item, "output"))
		}
	}
	return t
}

func (responses) answer(request rawjson.Object, t *turn, call *Call) []string {
	item := `{"type":"message","role":"assistant","id":"end","content":[{"type":"output_text","text":"Done."}]}`
	if call != nil {
		namespace, input := "mcp__"+strings.ReplaceAll(call.Server, "-", "_"), objects(request, "input")
		tool := strings.ReplaceAll(call.Tool, "-", "_")
		loaded := slices.ContainsFunc(input, func(item rawjson.Object) bool {
			return slices.ContainsFunc(objects(item, "tools"), func(group rawjson.Object) bool {
				return group.Text("name") == namespace && has(objects(group, "tools"), "name", tool)
			})
		})
		switch {
		case has(input, "type", "additional_tools"):
			code := fmt.Sprintf("const result = await tools.%s__%s(%s);\n%s", namespace, tool, call.Args, cmp.Or(call.Code, "text(result)"))
			item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":"exec","input":%s}`, t.nextID(callID), rawjson.Quote(code))
		case has(objects(request, "tools"), "type", "tool_search") && !loaded && !t.searched:
			item = fmt.Sprintf(`{"type":"tool_search_call","call_id":%q,"execution":"client","arguments":{"query":%q}}`, t.nextID(searchID), call.Server+" "+call.Tool)
		default:
			item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"namespace":%q,"name":%q,"arguments":%s}`, t.nextID(callID), namespace, tool, rawjson.Quote(call.Args))
		}
	}
	return []string{
		`{"type":"response.created","response":{"id":"r"}}`,
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"r"}}`,
	}
}

// gemini is Google's streamGenerateContent.
type gemini struct{}

func (gemini) read(request rawjson.Object) *turn {
	if len(request.Array("tools")) == 0 {
		return nil
	}
	t := &turn{}
	for _, content := range objects(request, "contents") {
		for _, part := range objects(content, "parts") {
			if response := part.Object("functionResponse").Object("response"); response != nil {
				t.add(callID, response.Text("output")+response.Text("error"))
			}
		}
	}
	return t
}

func (gemini) answer(_ rawjson.Object, _ *turn, call *Call) []string {
	part := `{"text":"Done."}`
	if call != nil {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, "mcp_"+call.Server+"_"+call.Tool, call.Args)
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`}
}

// chat is OpenAI's Chat Completions, as OpenCode uses it.
type chat struct{}

func (chat) read(request rawjson.Object) *turn {
	if len(request.Array("tools")) == 0 {
		return nil
	}
	t := &turn{}
	for _, message := range objects(request, "messages") {
		if message.Text("role") == "tool" {
			t.add(callID, textOf(message, "content"))
		}
	}
	return t
}

func (chat) answer(_ rawjson.Object, t *turn, call *Call) []string {
	delta, finish := `{"role":"assistant","content":"Done."}`, "stop"
	if call != nil {
		delta = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]}`,
			t.nextID(callID), call.Server+"_"+call.Tool, rawjson.Quote(call.Args))
		finish = "tool_calls"
	}
	return []string{
		`{"choices":[{"index":0,"delta":` + delta + `}]}`,
		`{"choices":[{"index":0,"delta":{},"finish_reason":"` + finish + `"}]}`,
		"[DONE]",
	}
}
