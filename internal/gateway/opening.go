package gateway

import (
	"context"
	"slices"

	"scrimp/internal/catalog"
	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/version"
)

// initializing reads what a legacy client declares. One that asks for an
// unknown revision is offered the latest.
func initializing(params rawjson.Object) protocol.Declared {
	declared := protocol.Declared{Version: params.Text("protocolVersion"), Capabilities: params.Object("capabilities")}
	if !protocol.IsLegacy(declared.Version) {
		declared.Version = protocol.LatestLegacy
	}
	return declared
}

func (x *exchange) initialize(ctx context.Context) rawjson.Value {
	g := x.session.g
	v := g.warmView(ctx, x.session)
	return rawjson.Object{
		{Name: "protocolVersion", Value: rawjson.Quote(x.declared.Version)},
		{Name: "capabilities", Value: g.capabilities(v).JSON()},
		{Name: "serverInfo", Value: g.serverInfo()},
		{Name: "instructions", Value: v.instructions()},
	}.JSON()
}

func (x *exchange) discover(ctx context.Context) rawjson.Value {
	g := x.session.g
	v := g.warmView(ctx, x.session)
	return rawjson.Object{
		{Name: "supportedVersions", Value: rawjson.Marshal(protocol.Versions)},
		{Name: "capabilities", Value: g.capabilities(v).JSON()},
		{Name: "instructions", Value: v.instructions()},
	}.JSON()
}

func (v *view) instructions() rawjson.Value {
	if v.Instructions == "" {
		return nil
	}
	return rawjson.Quote(v.Instructions)
}

// serverInfo is the server's own under --only.
func (g *Gateway) serverInfo() rawjson.Value {
	if g.only != nil {
		if c := g.only.Catalog(); c != nil && c.Info.Kind() == '{' {
			return c.Info
		}
	}
	info := append(make(rawjson.Value, 0, 64), `{"name":"scrimp","version":`...)
	return append(rawjson.AppendQuote(info, version.Version), '}')
}

// capabilities offers what any server does, or may turn out to. Every list can
// change, since it comes from a cache.
func (g *Gateway) capabilities(v *view) rawjson.Object {
	catalogs := v.Searchable()
	some := func(offers func(*catalog.Catalog) bool) bool {
		return len(v.missing) > 0 || slices.ContainsFunc(catalogs, offers)
	}
	var all rawjson.Object
	if g.only != nil && len(catalogs) > 0 {
		all = protocol.WithoutTasks(rawjson.AsObject(catalogs[0].Capabilities))
	}
	for _, name := range []string{"tools", "prompts", "resources", "completions", "logging"} {
		if name != "tools" && !some(func(c *catalog.Catalog) bool { return c.Offers(name) }) {
			continue
		}
		capability := all.Object(name)
		if name == "resources" && some(offersSubscriptions) {
			capability = capability.With("subscribe", rawjson.Bool(true))
		}
		if name != "completions" && name != "logging" {
			capability = capability.With("listChanged", rawjson.Bool(true))
		}
		all = all.With(name, capability.JSON())
	}
	return all
}

func offersSubscriptions(c *catalog.Catalog) bool {
	return rawjson.AsObject(c.Capabilities).Object("resources").True("subscribe")
}
