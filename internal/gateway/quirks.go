package gateway

import (
	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
)

// forClient adapts a tool's result where the client could not take it as it is.
//
// Gemini CLI reads a first text block that is JSON as the structured content,
// and then fails the call unless it is an object. A page of a list is not, nor
// is much that a script returns. Its model never sees structured content.
func (x *exchange) forClient(raw rawjson.Value) rawjson.Value {
	if x.clientName != "gemini-cli-mcp-client" {
		return raw
	}
	result := protocol.ParseToolResult(raw)
	if texts := result.Texts(); len(texts) > 0 && result.Structured() == nil {
		if first := rawjson.Value(texts[0]); first.Kind() != '{' && first.IsValid(rawjson.Lenient) {
			return result.With("structuredContent", rawjson.Value("{}")).JSON()
		}
	}
	return raw
}
