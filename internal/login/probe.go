package login

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"

	"scrimp/internal/rawjson"
)

// probe is what a server tells a caller that has no token.
type probe struct {
	challenged bool        // it answered 401
	header     http.Header // of that answer
	resource   *url.URL    // what tokens must be issued for
	private    bool        // it is on a private network, and not on this machine
}

// probe asks for the tool list, which opens no session, and then for an SSE
// stream. Some servers ask for a login only on a call, so neither need be refused.
func (t *transport) probe(ctx context.Context) (*probe, error) {
	ctx, cancel := context.WithTimeout(ctx, issuerTimeout)
	defer cancel()
	if t.url == nil {
		return nil, errNoURL
	}
	if set, err := t.headers.get(ctx, nil); err != nil {
		return nil, err
	} else if set.authorizes() {
		return nil, errors.New(`its "headers", "headersHelper" or "url" already give an Authorization header: remove that to log in with OAuth`)
	}
	p := &probe{header: http.Header{}}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) {
		if addr, ok := c.Conn.RemoteAddr().(*net.TCPAddr); ok {
			p.private = isPrivate(addr.AddrPort().Addr().Unmap())
		}
	}})
	var metadataURL string
	for _, ask := range [][2]string{{http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`}, {http.MethodGet, ""}} {
		resp, err := t.ask(ctx, ask[0], t.endpoint, ask[1])
		if err != nil {
			return nil, err
		}
		discard(resp)
		if resp.StatusCode == http.StatusUnauthorized {
			p.challenged, p.header, metadataURL = true, resp.Header, challengeOf(resp)["resource_metadata"]
			break
		}
	}
	p.resource = t.resource(ctx, metadataURL)
	return p, nil
}

func (t *transport) ask(ctx context.Context, method, target, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", "application/json, text/event-stream")
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	return t.client().Do(req)
}

// resource returns the server's own name for itself. The SDK wants that to be
// the URL exactly, but many name a parent of it, or add a slash or the query.
func (t *transport) resource(ctx context.Context, metadataURL string) *url.URL {
	own := &url.URL{Scheme: t.url.Scheme, Host: t.url.Host, Path: t.url.Path, RawPath: t.url.RawPath}
	if u, err := url.Parse(metadataURL); err != nil || !sameOrigin(own, u) {
		return own
	}
	client := &http.Client{Transport: pool(), CheckRedirect: stayOnOrigin}
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, metadataURL, nil)
	resp, err := client.Do(req)
	if err != nil {
		return own
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	named, err := url.Parse(rawjson.AsObject(body).Text("resource"))
	if err != nil || !sameOrigin(own, named) || !strings.HasPrefix(own.Path+"/", strings.TrimSuffix(named.Path, "/")+"/") {
		return own
	}
	return named
}

// isPrivate includes the shared range that mesh VPNs use.
func isPrivate(ip netip.Addr) bool {
	return ip.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
}
