package page

import (
	"strings"

	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/tokens"
)

// result is a tools/call result, split as far as is needed. Its strings are
// slices of the encoded result.
type result struct {
	members    []member
	blocks     []block
	structured string // empty when absent
	textSize   int    // of the blocks' texts, still escaped

	// decode fills in the rest.
	texts []*text
	// extra is what the structured content adds to the texts, and repeatedAt is
	// the jq path at which it repeats them.
	extra, repeatedAt string
	count             int
}

type member struct{ name, value string }

// block is one content block.
type block struct {
	json   string
	quoted string // the text that it shows the model, if any
	uri    string // quoted; of an embedded resource
	kept   bool   // a short resource, which can stay beside the first page
}

// split finds a result's blocks, and decodes nothing.
func split(encoded string) *result {
	r, content := &result{}, ""
	for name, value := range items(strings.TrimSpace(encoded)) {
		switch unquote(name) {
		case "content":
			content = value
		case "structuredContent":
			if r.structured = value; value == "null" {
				r.structured = ""
			}
		default:
			r.members = append(r.members, member{name, value})
		}
	}
	for _, item := range items(content) {
		b := splitBlock(item)
		r.blocks, r.textSize = append(r.blocks, b), r.textSize+len(b.quoted)
	}
	return r
}

func splitBlock(encoded string) block {
	kind, quoted, resource := fields(encoded, "type", "text", "resource")
	b := block{json: encoded}
	switch unquote(kind) {
	case "text":
		b.quoted = quoted
	case "resource":
		b.uri, b.quoted, _ = fields(resource, "uri", "text", "")
	}
	if !strings.HasPrefix(b.quoted, `"`) {
		b.quoted = ""
	}
	return b
}

// fields returns three members of an object, in one pass.
func fields(object, first, second, third string) (a, b, c string) {
	for name, value := range items(object) {
		switch unquote(name) {
		case first:
			a = value
		case second:
			b = value
		case third:
			c = value
		}
	}
	return a, b, c
}

// text is the decoded text of a block.
type text struct {
	*block
	plain string

	checked bool
	compact string
}

// asJSON returns the compact form of a text that is a JSON object or array, or "".
func (t *text) asJSON() string {
	if !t.checked {
		t.checked = true
		if trimmed := strings.TrimSpace(strings.TrimPrefix(t.plain, "\ufeff")); isContainer(trimmed) && rawjson.Valid(bytesOf(trimmed)) {
			t.compact = compact(trimmed)
		}
	}
	return t.compact
}

// decode unescapes the texts, and finds what the structured content adds to them.
func (r *result) decode() *result {
	for i := range r.blocks {
		if b := &r.blocks[i]; b.quoted != "" {
			r.texts = append(r.texts, &text{block: b, plain: unquote(b.quoted)})
		}
	}
	if r.structured != "" {
		r.extra, r.repeatedAt = withoutRepeat(r.structured, r.texts)
	}
	return r
}

// within reports whether the result as it is, repeats and all, has at most so
// many tokens. Its cost follows the limit.
func (r *result) within(limit int) bool {
	if r.textSize+len(r.structured) <= limit {
		return true
	}
	fits := func(s string) bool {
		length, count := tokens.Prefix(s, limit)
		limit -= count + 1 // a client puts something between blocks
		return length == len(s)
	}
	for _, t := range r.texts {
		if !fits(t.plain) {
			return false
		}
	}
	return fits(compact(r.structured))
}

// exactSize is the most bytes that are counted exactly.
const exactSize = 256 << 10

// tokens counts the result, with what it repeats counted once. Past exactSize
// it counts evenly spaced samples.
func (r *result) tokens() int {
	if r.count > 0 {
		return r.count
	}
	all := make([]string, 0, len(r.texts)+1)
	size := len(r.extra)
	for _, t := range r.texts {
		all, size = append(all, t.plain), size+len(t.plain)
	}
	const sample = 4 << 10
	stride := sample
	if size > exactSize {
		stride = size / 32
	}
	count, counted, at := 0, 0, 0
	for _, s := range append(all, r.extra) {
		if size <= exactSize {
			count, counted = count+tokens.Count(s), size
			continue
		}
		for ; at < len(s); at += stride {
			piece := s[at:min(at+sample, len(s))]
			count, counted = count+tokens.Count(piece), counted+len(piece)
		}
		at -= len(s)
	}
	r.count = int(int64(count) * int64(size) / int64(max(counted, 1)))
	return r.count
}

// rebuild returns the result with a summary and a page where its first text
// was, and a trailer last.
func (r *result) rebuild(reply rendered, keep bool) rawjson.Value {
	var blocks []rawjson.Value
	placed := false
	place := func(like block) {
		if placed = true; reply.summary != "" {
			blocks = append(blocks, protocol.TextBlock(reply.summary))
		}
		page := []member{{`"type"`, `"text"`}, {`"text"`, view(rawjson.Quote(reply.page))}}
		if like.uri == "" { // its annotations and _meta hold for the page too
			for name, value := range items(like.json) {
				if key := unquote(name); key != "type" && key != "text" && key != "resource" {
					page = append(page, member{name, value})
				}
			}
		}
		blocks = append(blocks, encode(page))
	}
	for _, b := range r.blocks {
		switch {
		case b.quoted == "" || b.kept && keep:
			blocks = append(blocks, bytesOf(b.json))
		case !placed:
			place(b)
		}
	}
	if !placed {
		place(block{})
	}
	content := rawjson.Array(append(blocks, protocol.TextBlock(reply.trailer))...)
	return encode(append([]member{{`"content"`, view(content)}}, r.members...))
}

// encode writes an object.
func encode(members []member) rawjson.Value {
	out := []byte{'{'}
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, m.name...), ':'), m.value...)
	}
	return append(out, '}')
}
