package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/dispatch"
	"scrimp/internal/page"
	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/slim"
	"scrimp/internal/store"
	"scrimp/internal/surface"
	"scrimp/internal/tokens"
	"scrimp/internal/upstream"
)

// maxErrorBytes is the size above which a server's JSON-RPC error becomes a
// failed result, which can be capped.
const maxErrorBytes = 2000

func (x *exchange) callTool(ctx context.Context, peer upstream.Peer) (rawjson.Value, error) {
	s, args := x.session, x.params.Get("arguments")
	name, ok := rawjson.Unquote(x.params.Get("name"))
	if !ok {
		return nil, invalidParams(`tools/call needs a "name"`)
	}
	v := s.g.view()
	listed, ok := v.Lookup(name)
	if !ok {
		v = s.g.warmView(ctx, s)
		listed, ok = v.Lookup(name)
	}
	s.recordStanding(x.usage, v)
	call := dispatch.Call{Caller: x.caller(peer), Route: store.RouteListed, Tool: name, Args: args}
	switch {
	case listed.Own != "":
		return x.callOwn(ctx, listed.Own, call)
	case listed.Merged:
		return x.callMerged(ctx, v.Server(listed.Tool.Server), listed.Tool, call)
	case ok:
		call.Tool = listed.Tool.ID()
	case s.g.only != nil:
		call.Tool = s.g.only.Name() + "/" + name
	}
	return x.send(ctx, call)
}

func (x *exchange) caller(peer upstream.Peer) dispatch.Caller {
	return dispatch.Caller{Session: x.usage, Client: x.session.client, Peer: peer}
}

func (x *exchange) callMerged(ctx context.Context, server *surface.Server, merged *catalog.Tool, call dispatch.Call) (rawjson.Value, error) {
	tool, args, err := slim.Resolve(merged, server.Catalog.Tool, call.Args)
	if err != nil {
		return x.refuse(ctx, store.Use{Kind: store.KindCall, Route: store.RouteMerged, Server: merged.Server}, err), nil
	}
	call.Route, call.Tool, call.Args = store.RouteMerged, tool.ID(), args
	// A client may always allow a merged tool that only reads, whatever its members have become since.
	call.ReadOnly = merged.ReadOnly
	return x.send(ctx, call)
}

// send takes a call down the road, and its result up through the cap.
func (x *exchange) send(ctx context.Context, call dispatch.Call) (rawjson.Value, error) {
	var reply rawjson.Value
	var fault error
	call.Params, call.Relay = x.passedOn(), x.modern()
	call.Deliver = func(tool *catalog.Tool, result rawjson.Value, err error) (produced, sent int) {
		if err != nil {
			if result, fault = x.explain(call, err); fault != nil {
				size := tokens.Estimate(len(fault.Error()))
				return size, size
			}
		}
		out := x.deliver(ctx, tool, result)
		reply = out.Result
		return out.Produced, out.Sent
	}
	result, err := x.session.g.road.Call(ctx, call)
	if reply == nil && fault == nil { // it was cancelled, or the server wants input
		return result, err
	}
	return reply, fault
}

// passedOn returns the request's members besides the tool and its arguments.
// Some servers read names in any case, and would run a tool that was not judged.
func (x *exchange) passedOn() rawjson.Object {
	return slices.DeleteFunc(slices.Clone(x.params), func(m rawjson.Member) bool {
		return strings.EqualFold(m.Name, "name") || strings.EqualFold(m.Name, "arguments") || m.Name == "task"
	})
}

// explain turns a failed call into a result that the model can read, or into
// the error that the client would have had from the server itself.
func (x *exchange) explain(call dispatch.Call, err error) (rawjson.Value, error) {
	generic := call.Route == store.RouteGeneric
	if refusal, ok := errors.AsType[*dispatch.Refusal](err); ok && refusal.Unknown && !generic {
		var names []string
		for _, tool := range x.session.g.view().Tools {
			names = append(names, tool.Name)
		}
		if x.session.g.only != nil || !slices.Contains(names, surface.SearchTools) {
			refusal = dispatch.UnknownTool(x.params.Text("name"), names)
		}
		return nil, invalidParams("%s", refusal.Text)
	}
	fault := upstream.Refusal(err)
	switch {
	case fault == nil:
		return protocol.ErrorResult(err.Error()), nil
	case fault == protocol.ErrUnknownState || fault.IsForClient() || !generic && len(fault.Message)+len(fault.Data) <= maxErrorBytes:
		return nil, fault
	}
	return protocol.ErrorResult(strings.TrimSpace(fmt.Sprintf("%s (error %d) %s", fault.Message, fault.Code, fault.Data))), nil
}

// deliver caps a result and charges it. tool is nil for a reply of scrimp's own.
func (x *exchange) deliver(ctx context.Context, tool *catalog.Tool, result rawjson.Value) page.Delivered {
	g, reply := x.session.g, page.Reply{Session: x.usage, Result: result}
	if tool == nil {
		return g.pager.Deliver(ctx, reply)
	}
	reply.Server, reply.Tool = tool.Server, tool.Name
	server := g.pool.Server(tool.Server)
	x.session.noteLinks(server, result)
	var out page.Delivered
	if x.fromClientScript() && server.Config.MaxOutputTokens == nil {
		size := tokens.Estimate(len(result))
		out = page.Delivered{Result: result, Produced: size, Sent: size}
	} else {
		out = g.pager.Deliver(ctx, reply)
	}
	if !x.modern() && speaksModern(server) {
		out.Result = withObjectContent(out.Result)
	}
	return out
}

// fromClientScript reports whether the caller is a script of Codex's code mode.
// The result goes to that script and not to the model, and a page would break it.
func (x *exchange) fromClientScript() bool { return strings.HasPrefix(x.meta.Text("callId"), "exec-") }

func speaksModern(s *upstream.Server) bool {
	c := s.Catalog()
	return c != nil && c.Version == protocol.Modern
}

// withObjectContent wraps structured content that is no object, which a legacy client would refuse.
func withObjectContent(raw rawjson.Value) rawjson.Value {
	const key = "structuredContent"
	result := rawjson.AsObject(raw)
	if value := result.Get(key); value != nil && value.Kind() != '{' {
		return result.With(key, rawjson.Object{{Name: "result", Value: value}}.JSON()).JSON()
	}
	return raw
}
