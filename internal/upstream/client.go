package upstream

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"scrimp/internal/catalog"
	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
)

// Peer is the MCP client behind a request or a connection, as a server can reach it.
type Peer interface {
	Declared() protocol.Declared
	// Ask puts requests to the client. They are keyed as inputRequests are, each
	// with a method and params, and their results come back under the same keys.
	Ask(ctx context.Context, requests rawjson.Object) (rawjson.Object, error)
	// Notify passes on a notification: progress, a log message or a resource's update.
	Notify(method string, params rawjson.Value)
}

// ErrCannotAsk is Ask's error when the way to the client has closed.
var ErrCannotAsk = errors.New("the client cannot be asked at this point")

// Nobody is a Peer that cannot be asked and does not listen.
type Nobody struct{ Declares protocol.Declared }

// Declared implements Peer.
func (n Nobody) Declared() protocol.Declared { return n.Declares }

// Ask implements Peer.
func (Nobody) Ask(context.Context, rawjson.Object) (rawjson.Object, error) {
	return nil, errors.New("there is no client to ask")
}

// Notify implements Peer.
func (Nobody) Notify(string, rawjson.Value) {}

// AskOne puts a single request to a peer.
func AskOne(ctx context.Context, peer Peer, method string, params rawjson.Value) (rawjson.Value, error) {
	key, _, _ := strings.Cut(method, "/")
	request := rawjson.Object{{Name: "method", Value: rawjson.Quote(method)}, {Name: "params", Value: params}}
	answers, err := peer.Ask(ctx, rawjson.Object{{Name: key, Value: request.JSON()}})
	return answers.Get(key), err
}

// Client is one party's connections to the servers.
type Client struct {
	pool   *Pool
	peer   Peer // gets what belongs to no request
	ctx    context.Context
	cancel context.CancelFunc

	resourcesChanged func() // set by KeepResources

	mu    sync.Mutex
	links map[*Server]*link
}

// NewClient returns a party with no connection yet.
func (p *Pool) NewClient(peer Peer) *Client {
	c := &Client{pool: p, peer: peer, links: map[*Server]*link{}}
	c.ctx, c.cancel = context.WithCancel(p.ctx)
	return c
}

// Close ends the client's own connections, in the background.
func (c *Client) Close() {
	c.cancel()
	for _, l := range c.allLinks() {
		l.dropSubscriber(c)
	}
}

func (c *Client) link(s *Server) *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.links[s] == nil {
		if c.links[s] = s.shared; s.shared == nil {
			c.links[s] = newLink(s, c)
		}
	}
	return c.links[s]
}

func (c *Client) allLinks() []*link {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.links))
}

// Catalog returns a server's catalog, and fetches it when none is cached.
func (c *Client) Catalog(ctx context.Context, s *Server) (*catalog.Catalog, error) {
	if s.Catalog() == nil && s.Config.Held == "" && s.adopt(s.cache().readAnywhere(ctx)) {
		s.announce(nil)
	}
	if known := s.Catalog(); known != nil {
		return known, nil
	}
	return c.Fetch(ctx, s)
}

// Fetch asks a server for its catalog. One that was started just for that is stopped again.
func (c *Client) Fetch(ctx context.Context, s *Server) (*catalog.Catalog, error) {
	defer c.pool.stagger(ctx)()
	l := c.link(s)
	defer l.leave(l.enter(c, nil, false))
	wasOpen := l.current() != nil
	conn, err := l.open(ctx, c.peer.Declared())
	if err != nil {
		return nil, err
	}
	if err = conn.listErr; wasOpen {
		err = conn.renew(ctx, allLists, nil)
	}
	if err != nil {
		return nil, err
	}
	return s.Catalog(), nil
}

// Open connects to a server, unless that is done, and keeps it running. It
// returns the catalog, which a new connection has renewed.
func (c *Client) Open(ctx context.Context, s *Server, peer Peer) (*catalog.Catalog, error) {
	l := c.link(s)
	if l.current() == nil {
		defer l.leave(l.enter(c, peer, true))
		if _, err := l.open(ctx, peer.Declared()); err != nil {
			return nil, err
		}
	}
	return s.Catalog(), nil
}

// RenewResources reads the resources again from each server that is running
// already. Servers often change them without a notice.
func (c *Client) RenewResources(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sideListWait)
	defer cancel()
	var all sync.WaitGroup
	for _, conn := range c.connections() {
		all.Go(func() { _ = conn.renew(ctx, resourceLists, nil) }) // the last list stands
	}
	all.Wait()
}

// SyncLogLevel tells the client's running servers of the level that it has just set.
func (c *Client) SyncLogLevel(ctx context.Context) {
	for _, conn := range c.connections() {
		conn.setLogLevel(ctx, c.peer.Declared().LogLevel)
	}
}

// RootsChanged tells the client's running servers to ask for its roots again.
// It waits a second at most, so that a stuck server holds up nothing else.
func (c *Client) RootsChanged(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var all sync.WaitGroup
	for _, conn := range c.connections() {
		if !conn.modern() && conn.link.owner == c {
			all.Go(func() { _ = conn.notify(ctx, "notifications/roots/list_changed", nil) }) // a new connection asks anyway
		}
	}
	all.Wait()
}

func (c *Client) connections() []*conn {
	var conns []*conn
	for _, l := range c.allLinks() {
		if conn := l.current(); conn != nil {
			conns = append(conns, conn)
		}
	}
	return conns
}
