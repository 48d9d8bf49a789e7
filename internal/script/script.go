// Package script runs a model's JavaScript or TypeScript, so that the data
// between tool calls stays out of its context.
//
// A script is the body of an async function. It runs in a worker (package
// engine), where its only ways out are tool calls, cursors, its log and its
// value. The config limits its time, memory, output and calls. However it
// ends, its calls in flight are cancelled, and the Outcome lists those made.
package script

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/dispatch"
	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
	"scrimp/internal/script/engine"
	"scrimp/internal/worker"
)

// MaxSource is the longest script, in bytes.
const MaxSource = 4 << 20

// running holds a place for each script of this process. Each is a child with its own memory.
var running = make(chan struct{}, 32)

// Run runs one script to its end.
func Run(ctx context.Context, cfg *config.Config, host Host, code string) *Outcome {
	r := &run{cfg: cfg, host: host, Outcome: Outcome{code: tidy(code)}}
	timeout := fmt.Errorf("the script timed out: it passed its time limit of %v s (scriptTimeoutSeconds)", cfg.ScriptTimeoutSeconds)
	ctx, cancel := withClock(ctx, config.Seconds(cfg.ScriptTimeoutSeconds), timeout)
	err := r.serve(ctx)
	cancel()
	r.requests.Wait()
	switch {
	case errors.Is(err, worker.ErrMemory):
		r.Failure = &engine.Failure{Message: fmt.Sprintf("the script ran out of memory: its limit is %s MB (scriptMemoryMB)", safetext.Number(cfg.ScriptMemoryMB))}
	case errors.Is(err, context.Canceled):
		r.Failure = &engine.Failure{Message: "the script was cancelled"}
	case err != nil:
		r.Failure = &engine.Failure{Message: err.Error()}
	}
	return &r.Outcome
}

// tidy blanks what editors and models put around code, and keeps its line numbers.
func tidy(code string) string {
	code = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(code, "\ufeff"))
	trimmed := strings.TrimSpace(code)
	first, _, _ := strings.Cut(trimmed, "\n")
	switch {
	case strings.HasPrefix(first, "#!"):
		return strings.Replace(code, first, "", 1)
	case strings.HasPrefix(first, "```") && strings.HasSuffix(trimmed, "\n```"):
		return strings.Replace(code[:strings.LastIndex(code, "```")], first, "", 1)
	}
	return code
}

type run struct {
	cfg      *config.Config
	host     Host
	requests sync.WaitGroup
	mu       sync.Mutex // guards the calls
	Outcome
}

// serve answers the worker until the script ends.
func (r *run) serve(ctx context.Context) error {
	switch {
	case r.cfg.Scripts == config.ScriptsOff:
		return errors.New(`scripts are turned off ("scripts": "off")`)
	case len(r.code) > MaxSource:
		return fmt.Errorf("the script is longer than its limit of %d MB", MaxSource>>20)
	}
	select {
	case running <- struct{}{}:
		defer func() { <-running }()
	case <-ctx.Done():
		return fmt.Errorf("%w, while it waited for one of the %d scripts that may run at once", context.Cause(ctx), cap(running))
	}
	limits := engine.Limits{
		MemoryMB: min(r.cfg.ScriptMemoryMB, 1<<30),
		OutputKB: min(r.cfg.ScriptMaxOutputKB, 1<<30),
		Calls:    r.cfg.ScriptMaxCalls,
		Parallel: r.cfg.ScriptMaxParallel,
	}
	// The engine counts the script's own memory. This bounds the rest: the
	// stack of a deep recursion, and values on their way in and out.
	child, err := engine.Job.Start(ctx, (limits.MemoryMB+256)<<20)
	if err != nil {
		return err
	}
	defer child.Close()
	child.Send(worker.Message{rawjson.Marshal(limits), []byte(r.code)})
	for {
		m, err := child.Receive()
		if err != nil {
			return err
		}
		switch kind := string(m[0]); kind {
		case engine.Logged:
			r.Logs = append(r.Logs, string(m[1]))
		case engine.Returned:
			if r.Returned = len(m) > 1; r.Returned {
				r.Value = string(m[1])
			}
			return nil
		case engine.Failed:
			return rawjson.Unmarshal(m[1], &r.Failure)
		default:
			r.requests.Go(func() {
				value, err := r.answer(ctx, kind, string(m[2]), m[3])
				if err != nil {
					child.Send(worker.Message{m[1], nil, []byte(err.Error())})
					return
				}
				child.Send(worker.Message{m[1], value, nil})
			})
		}
	}
}

func (r *run) answer(ctx context.Context, kind, name string, args rawjson.Value) (rawjson.Value, error) {
	switch kind {
	case engine.RequestNames:
		return rawjson.Marshal(r.host.Names(ctx, name)), nil
	case engine.RequestStored:
		return r.host.Stored(ctx, name)
	}
	tool, err := r.host.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	return r.call(ctx, tool, args, kind == engine.RequestRawCall)
}

func (r *run) call(ctx context.Context, tool *catalog.Tool, args rawjson.Value, raw bool) (rawjson.Value, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	made := &call{tool: tool, args: safetext.Cut(string(args), 100), end: "failed"}
	r.mu.Lock()
	r.calls = append(r.calls, made)
	r.mu.Unlock()

	value, err := r.host.Call(ctx, tool, args)
	result := protocol.ParseToolResult(value)
	switch {
	case err != nil && !dispatch.Sent(err):
		made.end = "not sent"
		return nil, err
	case err != nil && ctx.Err() != nil:
		made.end = "cancelled, but may have run"
		return nil, err
	case err != nil:
		made.end = "failed, but may have run"
		return nil, fmt.Errorf("%s failed: %w", tool.ID(), err)
	case result.IsError() && result.AllText() == "":
		return nil, fmt.Errorf("%s failed: %s", tool.ID(), result.Whole())
	case result.IsError():
		return nil, fmt.Errorf("%s failed: %s", tool.ID(), result.AllText())
	case !raw:
		value = result.Whole()
	}
	made.end = "ok"
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remember(tool.ID(), value)
	return value, nil
}
