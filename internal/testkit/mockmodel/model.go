// Package mockmodel drives the real Claude Code, Codex, Gemini CLI and OpenCode
// with no network and no account. A scripted model on loopback speaks each
// one's API and keeps the requests that it gets.
//
// The script names MCP tools by server and tool. The model spells the name as
// the client does, and where the client defers the tool it searches for it
// first, as a real model must.
package mockmodel

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"scrimp/internal/rawjson"
)

// Call is a call of an MCP tool.
type Call struct {
	Server, Tool string
	Args         string // JSON
	// Code is what Codex runs in code mode, with the call's result in a
	// variable named result. When empty, the result is printed.
	Code string
}

// Script returns the next call, given the text of each result so far, or nil to finish.
type Script func(results []string) *Call

// Calls is a script that makes these calls in order.
func Calls(calls ...Call) Script {
	return func(results []string) *Call {
		if len(results) >= len(calls) {
			return nil
		}
		return &calls[len(results)]
	}
}

// Transcript is what the model saw in one run.
type Transcript struct {
	// Requests are the bodies of the conversation's requests. Those with no
	// tools, such as for a title, are left out.
	Requests []rawjson.Value
	// Results are the texts that the script's calls gave.
	Results []string
}

// turn is what a request tells the model.
type turn struct {
	results  []string // of the script's calls
	searched bool     // the last thing that happened was a search
}

// A call's id says whose it is, so that a search's result is kept from the script.
const searchID, callID = "search_", "call_"

func (t *turn) add(id, text string) {
	if t.searched = strings.HasPrefix(id, searchID); !t.searched {
		t.results = append(t.results, text)
	}
}

func (t *turn) nextID(prefix string) string { return prefix + strconv.Itoa(len(t.results)) }

// api is one model API.
type api interface {
	// read returns nil for a request that offers no tools.
	read(request rawjson.Object) *turn
	// answer returns the events of a call, or of the closing text when call is nil.
	answer(request rawjson.Object, t *turn, call *Call) []string
}

type model struct {
	api    api
	script Script

	mu   sync.Mutex
	seen Transcript
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request, err := rawjson.ParseObject(body)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	var call *Call
	t := m.api.read(request)
	if t != nil {
		m.mu.Lock()
		m.seen = Transcript{append(m.seen.Requests, body), t.results}
		call = m.script(t.results)
		m.mu.Unlock()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.api.answer(request, t, call) {
		if kind := rawjson.AsObject(rawjson.Value(event)).Text("type"); kind != "" {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// objects returns the objects of an array member.
func objects(o rawjson.Object, name string) []rawjson.Object {
	var all []rawjson.Object
	for _, item := range o.Array(name) {
		all = append(all, rawjson.AsObject(item))
	}
	return all
}

// textOf returns a member that is a string or a list of text blocks.
func textOf(o rawjson.Object, name string) string {
	texts := []string{o.Text(name)}
	for _, block := range objects(o, name) {
		texts = append(texts, block.Text("text"))
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}
