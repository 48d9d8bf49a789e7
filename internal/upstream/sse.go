package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"scrimp/internal/protocol"
)

// sse is the old HTTP+SSE transport: one stream from the server, which names
// an endpoint for the messages to it.
type sse struct {
	remote
	ready    chan struct{} // closed once endpoint is set
	endpoint string
}

func startSSE(c *conn) (transport, error) {
	t := &sse{remote: newRemote(c), ready: make(chan struct{})}
	go func() { c.stop(t.listen()) }()
	return t, nil
}

func (t *sse) listen() error {
	response, err := t.do(t.conn.ctx, http.MethodGet, t.url, http.Header{"Accept": {"text/event-stream"}}, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !isEventStream(response) {
		return readStatus(response)
	}
	events := protocol.NewEventReader(response.Body)
	first, err := events.Next()
	if err != nil || first.Name != "endpoint" {
		return errors.New("its stream named no endpoint; check the url and type")
	}
	base := response.Request.URL
	endpoint, err := base.Parse(strings.TrimSpace(string(first.Data)))
	if err != nil || endpoint.Scheme != base.Scheme || endpoint.Host != base.Host {
		return errors.New("it named an endpoint on another host")
	}
	t.endpoint = endpoint.String()
	close(t.ready)
	return fmt.Errorf("its stream ended: %w", t.readEvents(events, nil, func() bool { return true }))
}

func (t *sse) send(ctx context.Context, m *protocol.Message, _ *call) error {
	select {
	case <-t.ready:
	case <-t.conn.ctx.Done():
		return context.Cause(t.conn.ctx)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	response, err := t.do(ctx, http.MethodPost, t.endpoint, http.Header{}, m.Bytes())
	if err != nil {
		return err
	}
	defer response.Body.Close()
	status := readStatus(response)
	switch {
	case status.status == http.StatusNotFound:
		t.conn.stop(errSessionExpired)
		return t.conn.notSent()
	case status.status >= 300:
		return status
	}
	return nil
}

func (t *sse) close() { t.client.CloseIdleConnections() }
