// Package engine is the inside of a script's worker: QuickJS, an event loop,
// and the limits that are not time.
//
// A script can reach nothing but the functions that prelude.js gives it, and
// they can only send the parent the messages named here.
package engine

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"modernc.org/quickjs"
	"modernc.org/quickjs/intl"

	"scrimp/internal/rawjson"
	"scrimp/internal/worker"
)

// Job runs one script. Its first message is the Limits as JSON, then the code.
var Job = worker.New("script", serve)

// Limits bound one script.
type Limits struct {
	MemoryMB, OutputKB, Calls, Parallel int
}

// The first field of a message from the worker. A request's next fields are its
// number, a name and JSON arguments. The parent answers with that number, a
// value as JSON, and the text of an error, which is empty on success.
const (
	RequestCall    = "call"   // a tool's result as one value
	RequestRawCall = "raw"    // its result as the server sent it
	RequestStored  = "stored" // the value behind a cursor
	RequestNames   = "names"  // a server's tools, or the servers
	Logged         = "log"    // then a line
	Returned       = "return" // then the value as text, unless it was undefined
	Failed         = "fail"   // then a Failure as JSON
)

// Failure is why a script ended early. Line and Column count from 1 in the
// source as it was written, in characters, and are 0 when unknown.
type Failure struct {
	Message      string
	Line, Column int
	// Flooded is set when the script passed a limit on its output.
	Flooded bool
	// Unhandled is set when the script ran to its end, past a rejection that nothing handled.
	Unhandled bool
}

func (f *Failure) Error() string { return f.Message }

var (
	//go:embed prelude.js
	prelude string
	//go:embed web.js
	web string
)

func serve(parent *worker.Parent) error {
	vm, err := quickjs.NewVM() // before the script arrives, while the parent is still busy
	if err != nil {
		return err
	}
	l := &loop{vm: vm, parent: parent, answers: make(chan worker.Message)}
	if err := l.install(); err != nil {
		return err
	}
	start := parent.Receive()
	if err := rawjson.Unmarshal(start[0], &l.limits); err != nil {
		return err
	}
	code := string(start[1])
	if err := addExtras(vm, code); err != nil {
		return err
	}
	vm.SetMemoryLimit(uintptr(l.limits.MemoryMB) << 20)
	if l.program, err = compile(vm, code); err == nil {
		err = l.run()
	}
	if failure := (*Failure)(nil); errors.As(err, &failure) {
		parent.Send(worker.Message{[]byte(Failed), rawjson.Marshal(failure)})
		return nil
	}
	return err
}

// addExtras adds the libraries that the code mentions. Loading them all would
// take longer than most scripts do.
func addExtras(vm *quickjs.VM, code string) error {
	if containsAny(code, "atob", "btoa", "TextEncoder", "TextDecoder", "structuredClone", "performance", "queueMicrotask", "URL") {
		if err := vm.RegisterFunc("host_parseURL", parseURL, false); err != nil {
			return err
		}
		if _, err := vm.Call("eval", web); err != nil {
			return fmt.Errorf("web.js: %w", err)
		}
	}
	if containsAny(code, "Intl", "toLocale") {
		return intl.Register(vm)
	}
	return nil
}

// parseURL resolves a reference for web.js. It gives the parts as JSON, which is null when they make no URL.
func parseURL(reference, base string) string {
	u, err := url.Parse(base)
	if err == nil {
		u, err = u.Parse(strings.TrimSpace(reference))
	}
	if err != nil || !u.IsAbs() {
		return "null"
	}
	password, _ := u.User.Password()
	path := cmp.Or(u.Opaque, u.EscapedPath(), "/")
	return string(rawjson.Marshal([]string{u.Scheme, u.User.Username(), password, strings.ToLower(u.Host), path, u.RawQuery, u.EscapedFragment()}))
}

func containsAny(s string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(s, word) {
			return true
		}
	}
	return false
}
