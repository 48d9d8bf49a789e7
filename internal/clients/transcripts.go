package clients

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unique"

	"scrimp/internal/rawjson"
	"scrimp/internal/tokens"
)

const (
	// MaxTranscriptLine bounds the memory of a read. A longer line is skipped.
	MaxTranscriptLine = 16 << 20
	// maxPending bounds the calls whose results never come.
	maxPending = 1024
	// sampleSize is how much of a result is counted. The rest is taken to be as dense.
	sampleSize = 2048
)

// Transcript is what one session of Claude Code shows of MCP servers. It names
// servers and tools as the model saw them, and holds none of the conversation.
type Transcript struct {
	ID  string
	Dir string // the session's working folder
	// Offered are the servers that it had, or nil where the transcript does not say.
	Offered []string
	Calls   []ToolCalls
	Large   []LargeResult
}

// ToolCalls counts one tool's calls in one session.
type ToolCalls struct {
	Server, Tool string
	Count        int
}

// LargeResult is one result's size in tokens: what the tool gave, and what reached the model.
type LargeResult struct {
	Server, Tool   string
	Produced, Sent int
}

// ReadTranscripts streams Claude Code's transcripts, and notes the results
// over large tokens. A subagent counts towards its session. Files and lines
// that cannot be read are skipped, and so is a session that got no reply.
func ReadTranscripts(ctx context.Context, m Machine, large int) []*Transcript {
	root := filepath.Join(claudeHome(m), "projects")
	r := &transcriptReader{lines: bufio.NewReaderSize(nil, 256<<10), large: large}
	var all []*Transcript
	sessions := map[string]*Transcript{}
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, file fs.DirEntry, err error) error {
		parts := strings.Split(path, "/") // PROJECT/SESSION.jsonl, or PROJECT/SESSION/subagents/…
		if err != nil || len(parts) < 2 || !file.Type().IsRegular() || filepath.Ext(path) != ".jsonl" || slices.Contains(parts, "tool-results") {
			return ctx.Err()
		}
		id := strings.TrimSuffix(parts[1], ".jsonl")
		known := sessions[parts[0]+"/"+id]
		if r.Transcript = known; known == nil {
			r.Transcript = &Transcript{ID: id}
		}
		if r.readFile(ctx, filepath.Join(root, path)) && known == nil {
			sessions[parts[0]+"/"+id], all = r.Transcript, append(all, r.Transcript)
		}
		return ctx.Err()
	})
	return all
}

type transcriptReader struct {
	*Transcript
	lines   *bufio.Reader
	long    []byte // a line that outgrew the reader's buffer
	large   int
	replied bool
	pending map[string]int // by a call's id, its tool's place in Calls
}

// readFile adds one file to the transcript, and reports whether the model replied in it.
func (r *transcriptReader) readFile(ctx context.Context, path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	r.lines.Reset(file)
	r.replied, r.pending = false, map[string]int{}
	for err == nil && ctx.Err() == nil {
		var line []byte
		if line, err = r.nextLine(); r.mayMatter(line) {
			r.readLine(rawjson.AsObject(bytes.TrimPrefix(line, []byte("\ufeff"))))
		}
	}
	return r.replied
}

// nextLine returns a line that is valid until the next call, or nil for one that is too long.
func (r *transcriptReader) nextLine() ([]byte, error) {
	line, err := r.lines.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	if r.long == nil {
		r.long = make([]byte, MaxTranscriptLine)
	}
	size := copy(r.long, line)
	for errors.Is(err, bufio.ErrBufferFull) {
		line, err = r.lines.ReadSlice('\n')
		copy(r.long[min(size, len(r.long)):], line)
		size += len(line)
	}
	if size > len(r.long) || err != nil && err != io.EOF {
		return nil, err
	}
	return r.long[:size], err
}

// mayMatter spares most lines from being parsed.
func (r *transcriptReader) mayMatter(line []byte) bool {
	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	return !r.replied && has(`"assistant"`) || len(r.pending) > 0 && has(`tool_result"`) || has(`mcp__`) ||
		r.Offered == nil && has(`deferred_tools_delta`)
}

func (r *transcriptReader) readLine(line rawjson.Object) {
	if r.Dir == "" {
		r.Dir = unique.Make(line.Text("cwd")).Value()
	}
	switch line.Text("type") {
	case "assistant":
		r.replied = true
		for _, block := range line.Object("message").Array("content") {
			r.readCall(rawjson.AsObject(block))
		}
	case "user":
		for _, block := range line.Object("message").Array("content") {
			r.readResult(rawjson.AsObject(block))
		}
	case "attachment":
		if attachment := line.Object("attachment"); attachment.Text("type") == "deferred_tools_delta" {
			if r.Offered == nil {
				r.Offered = []string{}
			}
			for _, name := range stringsAt(attachment, "addedNames") {
				r.offer(name)
			}
		}
	case "api-request-shape":
		for _, tool := range line.Object("shape").Array("tools") {
			r.offer(rawjson.AsObject(tool).Text("name"))
		}
	}
}

// splitToolName splits mcp__SERVER__TOOL.
func splitToolName(name string) (server, tool string, ok bool) {
	rest, isMCP := strings.CutPrefix(name, "mcp__")
	server, tool, ok = strings.Cut(rest, "__")
	return server, tool, ok && isMCP
}

func (r *transcriptReader) offer(name string) {
	if server, _, ok := splitToolName(name); ok && !slices.Contains(r.Offered, server) {
		r.Offered = append(r.Offered, unique.Make(server).Value())
	}
}

func (r *transcriptReader) readCall(block rawjson.Object) {
	server, tool, ok := splitToolName(block.Text("name"))
	id := block.Text("id")
	if _, repeated := r.pending[id]; !ok || repeated && id != "" || block.Text("type") != "tool_use" {
		return
	}
	i := slices.IndexFunc(r.Calls, func(c ToolCalls) bool { return c.Tool == tool && c.Server == server })
	if i < 0 {
		i, r.Calls = len(r.Calls), append(r.Calls, ToolCalls{Server: unique.Make(server).Value(), Tool: unique.Make(tool).Value()})
	}
	r.Calls[i].Count++
	if len(r.pending) == maxPending {
		clear(r.pending)
	}
	r.pending[id] = i
}

func (r *transcriptReader) readResult(block rawjson.Object) {
	id := block.Text("tool_use_id")
	i, ok := r.pending[id]
	if !ok || block.Text("type") != "tool_result" {
		return
	}
	delete(r.pending, id)
	result := LargeResult{Server: r.Calls[i].Server, Tool: r.Calls[i].Tool}
	texts := []rawjson.Value{block.Get("content")}
	for _, part := range block.Array("content") {
		texts = append(texts, rawjson.AsObject(part).Get("text"))
	}
	for _, quoted := range texts {
		if quoted.Kind() == '"' {
			produced, sent := resultTokens(quoted, r.large)
			result.Produced, result.Sent = result.Produced+produced, result.Sent+sent
		}
	}
	if result.Produced > r.large {
		r.Large = append(r.Large, result)
	}
}

// resultTokens estimates a text that is still a JSON string, from its start.
// Claude Code keeps a very large result in a file, and says its size in a preview.
func resultTokens(quoted rawjson.Value, large int) (produced, sent int) {
	sample := quoted[:min(len(quoted)-1, sampleSize)]
	_, size, persisted := bytes.Cut(sample[:min(len(sample), 100)], []byte("Output too large ("))
	if !persisted && len(quoted) <= large {
		return tokens.Estimate(len(quoted)), tokens.Estimate(len(quoted))
	}
	// Cut before any escape that the sample's end may have torn.
	if i := bytes.LastIndexByte(sample, '\\'); i >= len(sample)-6 && i > 0 {
		sample = bytes.TrimRight(sample[:i], `\`)
	}
	text, _ := rawjson.Unquote(append(bytes.Clone(sample), '"'))
	density := float64(tokens.Count(text)) / float64(len(sample))
	sent = int(density * float64(len(quoted)))
	if !persisted {
		return sent, sent
	}
	written, _, _ := strings.Cut(string(size), "B)")
	n, _ := strconv.ParseFloat(strings.TrimRight(written, "KM"), 64)
	if n *= 1 << 10; strings.HasSuffix(written, "M") {
		n *= 1 << 10
	}
	return max(sent, int(density*min(n, 1<<30))), sent
}
