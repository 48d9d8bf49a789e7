// Package catalog describes what a server offers: its tools, above all.
package catalog

import (
	"errors"
	"strings"

	"scrimp/internal/rawjson"
)

// Tool is one tool of one server. It is never changed once built.
type Tool struct {
	Server      string
	Name        string
	Title       string
	Description string
	// InputSchema is as the server sent it, and may be absent or broken.
	InputSchema  rawjson.Value
	OutputSchema rawjson.Value
	// ReadOnly is readOnlyHint, or the user's word for it. A tool with no hint writes.
	ReadOnly bool
	// Fields is the whole definition, with its unknown members, in its own order.
	Fields rawjson.Object
	// Tokens is the o200k count of Definition, or zero where it was not counted.
	Tokens int
}

// ParseTool reads one entry of a tools/list result.
func ParseTool(server string, raw rawjson.Value) (*Tool, error) {
	fields, err := rawjson.ParseObject(raw)
	if err != nil {
		return nil, err
	}
	if fields.Text("name") == "" {
		return nil, errors.New("a tool has no name")
	}
	return NewTool(server, fields), nil
}

// NewTool builds a tool from the members of its definition.
func NewTool(server string, fields rawjson.Object) *Tool {
	annotations := fields.Object("annotations")
	t := &Tool{
		Server:       server,
		Name:         fields.Text("name"),
		Title:        fields.Text("title"),
		Description:  fields.Text("description"),
		InputSchema:  fields.Get("inputSchema"),
		OutputSchema: fields.Get("outputSchema"),
		ReadOnly:     annotations.True("readOnlyHint"),
		Fields:       fields,
	}
	if t.Title == "" {
		t.Title = annotations.Text("title")
	}
	return t
}

// ID returns "server/tool".
func (t *Tool) ID() string { return t.Server + "/" + t.Name }

// SplitID splits an id at its first slash: a tool's name may hold one, and a server's may not.
func SplitID(id string) (server, tool string, ok bool) { return strings.Cut(id, "/") }

// Definition returns the part of a tool that clients show the model, in the
// form that is counted: compact, in the server's key order, and with no escape
// that JSON does not require.
func (t *Tool) Definition() rawjson.Value {
	return rawjson.Minimal(rawjson.Object{
		{Name: "name", Value: t.Fields.Get("name")},
		{Name: "description", Value: t.Fields.Get("description")},
		{Name: "inputSchema", Value: t.InputSchema},
	}.JSON())
}
