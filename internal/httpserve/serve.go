// Package httpserve is all of serve --http that is not MCP: who may call, how
// much, and what an operator sees.
//
// Every request but a health probe passes the Host and Origin checks. One for
// /mcp then needs a bearer token if any is configured, must be within its
// caller's rate and the body limit, and reaches the MCP handler without its
// Authorization header.
// Only a loopback address is served without tokens.
package httpserve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"scrimp/internal/config"
	"scrimp/internal/protocol"
)

// stopTimeout is how long calls under way may take once a stop is asked for.
const stopTimeout = 25 * time.Second

// Options say what to serve, and where.
type Options struct {
	Addr    string // HOST:PORT, or a port alone for loopback
	Config  config.HTTP
	MCP     http.Handler
	Metrics *Metrics
	// Ready is told the MCP endpoint once it accepts connections. It may be nil.
	Ready func(url string)
	// Draining is called when the stop begins and no more connections are taken.
	// It must end the streams that would never end by themselves. It may be nil.
	Draining func()
}

// ConfigError is an address or a setting that cannot be served.
type ConfigError struct{ error }

func configErrorf(format string, args ...any) error { return &ConfigError{fmt.Errorf(format, args...)} }

// Serve answers requests until ctx ends, and then lets the calls under way
// finish. A fault in the options is a *ConfigError, and nothing has listened.
func Serve(ctx context.Context, opts Options) error {
	if _, err := strconv.Atoi(opts.Addr); err == nil {
		opts.Addr = "127.0.0.1:" + opts.Addr
	}
	addr, err := net.ResolveTCPAddr("tcp", opts.Addr)
	if err != nil {
		return configErrorf("--http wants HOST:PORT, such as 127.0.0.1:8080: %w", err)
	}
	handler, err := newHandler(ctx, opts, addr.IP.IsLoopback())
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute, // of a request's body; a reply may stream for ever
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	if opts.Draining != nil {
		server.RegisterOnShutdown(opts.Draining)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	if opts.Ready != nil {
		opts.Ready("http://" + listener.Addr().String() + mcpPath)
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := server.Shutdown(grace); errors.Is(err, context.DeadlineExceeded) {
		return errors.Join(fmt.Errorf("calls that were still running after %v were cut off", stopTimeout), server.Close())
	}
	return nil
}

const mcpPath = "/mcp"

func newHandler(ctx context.Context, opts Options, loopback bool) (http.Handler, error) {
	if !loopback && len(opts.Config.Tokens) == 0 && opts.Config.OIDCIssuer == "" {
		return nil, configErrorf(`other machines can reach %s, so it needs bearer tokens or an OIDC issuer: set "tokens" or "oidcIssuer" under "http" in the config, or serve on 127.0.0.1`, opts.Addr)
	}
	origins, err := newOrigins(opts.Addr, opts.Config, loopback)
	if err != nil {
		return nil, err
	}
	callers, err := newCallers(ctx, opts.Config)
	if err != nil {
		return nil, err
	}
	metrics := cmp.Or(opts.Metrics, &Metrics{})
	mcp := callers.require(limitRate(opts.Config.RatePerSecond, limitBody(opts.Config.MaxBodyMB, opts.MCP)))
	mux := http.NewServeMux()
	mux.Handle(mcpPath, mcp)
	mux.Handle(mcpPath+"/{$}", mcp)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "there is nothing here: MCP is at %s, by Streamable HTTP", mcpPath)
	})
	mux.Handle("GET /metrics", callers.require(metrics))
	if opts.Config.OIDCIssuer != "" {
		mux.HandleFunc(metadataPath, callers.serveMetadata)
		mux.HandleFunc(metadataPath+"/", callers.serveMetadata)
	}
	// A load balancer's probe may name any host, or none.
	outer := http.NewServeMux()
	outer.HandleFunc("GET /health", health)
	outer.HandleFunc("GET /healthz", health)
	outer.Handle("/", origins.require(mux))
	return metrics.count(outer), nil
}

// health says that the process takes requests. A failed server or store does
// not count: every replica would fail alike, and calls go on without them.
func health(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintln(w, `{"status":"ok"}`)
}

// refuse answers with a JSON-RPC error, which is the body that MCP clients show.
func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	body := (&protocol.Message{Error: protocol.Errorf(protocol.CodeInvalidRequest, format, args...)}).Bytes()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
