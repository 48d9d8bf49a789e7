// Package dispatch is the one road of a call: resolve, policy, validate, send
// and record. A listed tool, a generic call, a merged tool, a script and the
// shell all take it, and each step judges the real tool.
package dispatch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"scrimp/internal/arguments"
	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/slim"
	"scrimp/internal/store"
	"scrimp/internal/tokens"
	"scrimp/internal/upstream"
)

// Road carries calls to a pool's servers. It is safe for concurrent use.
type Road struct {
	Config *config.Config
	Pool   *upstream.Pool
	// Record takes the line of each call, and Learn each successful result.
	// Either may be nil, and neither may block.
	Record func(store.Use)
	Learn  func(tool *catalog.Tool, result rawjson.Value)

	checkers sync.Map // tool id to *checker
}

// Caller is on whose behalf calls are made. The zero value is the shell with nobody to ask.
type Caller struct {
	Session store.Session
	// Client holds the connections. When nil, the pool's own does.
	Client *upstream.Client
	// Peer gets the servers' progress, logs and questions. It may be nil.
	Peer upstream.Peer
	// Confirm puts the question of an "ask" rule to the user. When nil, it goes to Peer as an elicitation.
	Confirm func(ctx context.Context, question string) (bool, error)
}

// Call is one call of a tool.
type Call struct {
	Caller
	Route store.Route
	Tool  string // its id
	Args  rawjson.Value
	// Wrapper, when not nil, is a generic call's own arguments, in which the tool's are to be found.
	Wrapper rawjson.Object
	// Params are the request's other members, such as _meta, which are passed on.
	Params rawjson.Object
	// ReadOnly refuses a tool that is not read-only.
	ReadOnly bool
	// Relay lets a modern server's input_required result through, as in upstream.Request.
	Relay bool
	// Deliver, when not nil, makes the reply for the model out of how the call
	// ended, and says how many tokens the server produced and how many are sent.
	// tool is nil if the call never resolved.
	Deliver func(tool *catalog.Tool, result rawjson.Value, err error) (produced, sent int)
}

// Refusal is why a call was not sent. Its text says what to do.
type Refusal struct {
	Outcome store.Outcome // invalid or denied
	Unknown bool          // there is no such tool
	Text    string
}

func (r *Refusal) Error() string { return r.Text }

func deniedf(format string, args ...any) *Refusal {
	return &Refusal{Outcome: store.OutcomeDenied, Text: fmt.Sprintf(format, args...)}
}

// WrongArguments is the refusal of a call's arguments. It carries the
// signature, since the model may no longer have the search that showed it.
func WrongArguments(tool *catalog.Tool, problem error) *Refusal {
	return &Refusal{Outcome: store.OutcomeInvalid, Text: fmt.Sprintf("Wrong arguments: %v\n%s", problem, slim.Signature(tool))}
}

// Sent reports whether a call that ended with this error may have run.
func Sent(err error) bool {
	if failure, ok := errors.AsType[*upstream.Failure](err); ok {
		return failure.MayHaveRun
	}
	return !errors.As(err, new(*Refusal))
}

// Call takes a call down the road and returns the server's result. An error is
// a *Refusal, an *upstream.Failure, the server's own *protocol.Error, or the context's.
func (r *Road) Call(ctx context.Context, call Call) (rawjson.Value, error) {
	use := store.Use{Time: time.Now(), Session: call.Session, Kind: store.KindCall, Route: call.Route}
	call.Caller = r.complete(call.Caller)
	tool, args, err := r.admit(ctx, call)
	var result rawjson.Value
	if err == nil {
		result, err = r.send(ctx, call, tool, args)
	}
	if err == nil && call.Relay && protocol.AsksForInput(result) {
		return result, nil // the round that completes it is the one that counts
	}
	if use.Outcome = outcome(ctx, result, err); use.Outcome == store.OutcomeOK && r.Learn != nil {
		r.Learn(tool, result)
	}
	if tool != nil {
		use.Server, use.Tool = tool.Server, tool.Name
	}
	if use.Produced = tokens.Estimate(len(result)); call.Deliver != nil && use.Outcome != store.OutcomeCancelled {
		use.Produced, use.Sent = call.Deliver(tool, result, err)
	}
	if use.Duration = time.Since(use.Time); r.Record != nil {
		r.Record(use)
	}
	return result, err
}

func (r *Road) complete(caller Caller) Caller {
	caller.Client = cmp.Or(caller.Client, r.Pool.Client())
	if caller.Peer == nil {
		caller.Peer = upstream.Nobody{}
	}
	return caller
}

// admit judges a call by the cached catalog, so that a refused one starts no
// server, and again if connecting shows that the catalog has changed.
func (r *Road) admit(ctx context.Context, call Call) (*catalog.Tool, rawjson.Value, error) {
	tool, args, err := r.judge(ctx, call)
	if err != nil {
		return tool, nil, err
	}
	fresh, err := call.Client.Open(ctx, r.Pool.Server(tool.Server), call.Peer)
	if err != nil || fresh.Tool(tool.Name) == tool {
		return tool, args, err
	}
	return r.judge(ctx, call)
}

func (r *Road) judge(ctx context.Context, call Call) (*catalog.Tool, rawjson.Value, error) {
	tool, err := r.Resolve(ctx, call.Caller, call.Tool)
	if err != nil {
		return tool, nil, err
	}
	if call.ReadOnly && !IsReadOnly(r.Config, tool) {
		advice := "and only such tools may be called here"
		if call.Route == store.RouteGeneric {
			advice = "so use call_write"
		}
		return tool, nil, deniedf("%s is not marked read-only, %s.", tool.ID(), advice)
	}
	args := call.Args
	if call.Wrapper != nil {
		args, err = arguments.Unwrap(call.Wrapper, tool.InputSchema)
	}
	if err == nil {
		args, err = r.checker(tool).Check(args)
	}
	if err != nil {
		return tool, nil, WrongArguments(Judged(r.Config, tool), err)
	}
	return tool, args, nil
}

type checker struct {
	*arguments.Checker
	schema rawjson.Value
}

func (r *Road) checker(tool *catalog.Tool) *checker {
	id := tool.ID()
	if c, ok := r.checkers.Load(id); ok && bytes.Equal(c.(*checker).schema, tool.InputSchema) {
		return c.(*checker)
	}
	compiled, _ := arguments.Compile(tool.InputSchema) // with a broken schema, the server judges
	c := &checker{compiled, tool.InputSchema}
	r.checkers.Store(id, c)
	return c
}

func (r *Road) send(ctx context.Context, call Call, tool *catalog.Tool, args rawjson.Value) (rawjson.Value, error) {
	if r.Config.Asks(tool.Server, tool.Name) {
		if call.Params.Has("requestState") {
			return nil, protocol.ErrUnknownState
		}
		if err := confirm(ctx, call.Caller, tool, args); err != nil {
			return nil, err
		}
		call.Relay = false // a relayed round would come back as a new call, and ask again
	}
	params := append(make(rawjson.Object, 0, 2+len(call.Params)),
		rawjson.Member{Name: "name", Value: tool.Fields.Get("name")}, rawjson.Member{Name: "arguments", Value: args})
	request := upstream.Request{Method: "tools/call", Params: append(params, call.Params...), Peer: call.Peer, Relay: call.Relay}
	return call.Client.Request(ctx, r.Pool.Server(tool.Server), request)
}

func outcome(ctx context.Context, result rawjson.Value, err error) store.Outcome {
	if err == nil {
		if protocol.Failed(result) {
			return store.OutcomeError
		}
		return store.OutcomeOK
	}
	refusal, refused := errors.AsType[*Refusal](err)
	switch {
	case ctx.Err() != nil:
		return store.OutcomeCancelled
	case refused:
		return refusal.Outcome
	case upstream.Refusal(err) != nil:
		return store.OutcomeError
	}
	return store.OutcomeFailed
}
