package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"scrimp/internal/protocol"
)

// maxResumes is how often in a row a broken stream is resumed without anything new on it.
const maxResumes = 3

var errSessionExpired = errors.New("its session expired")

// streamable is the Streamable HTTP transport, in both eras.
type streamable struct {
	remote
	session atomic.Pointer[string]
}

func startStreamable(c *conn) (transport, error) { return &streamable{remote: newRemote(c)}, nil }

func (t *streamable) header(method string) http.Header {
	header := http.Header{"Accept": {"application/json, text/event-stream"}}
	g := t.conn.greeting.Load()
	if method == "server/discover" || t.conn.modern() {
		header.Set(protocol.HeaderVersion, protocol.Modern)
		header.Set(protocol.HeaderMethod, method)
		return header
	}
	if g != nil {
		header.Set(protocol.HeaderVersion, g.version)
	}
	if session := t.session.Load(); session != nil {
		header.Set(protocol.HeaderSession, *session)
	}
	return header
}

func (t *streamable) send(ctx context.Context, m *protocol.Message, opens *call) error {
	if opens != nil {
		held, cancel := context.WithCancel(t.conn.ctx)
		opens.abandon = cancel
		go func() {
			defer cancel()
			opens.finish(nil, t.exchange(held, m, opens))
		}()
		return nil
	}
	response, err := t.do(ctx, http.MethodPost, t.url, t.header(m.Method), m.Bytes())
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		return readStatus(response)
	}
	if m.Method == "notifications/initialized" {
		opened := make(chan struct{}, 1)
		go t.listen(opened)
		select { // so that nothing is missed that the first call causes
		case <-opened:
		case <-time.After(500 * time.Millisecond):
		}
	}
	return nil
}

// exchange posts a request and reads its response. The error counts only if no answer came.
func (t *streamable) exchange(ctx context.Context, m *protocol.Message, call *call) error {
	header := t.header(m.Method)
	for name, values := range call.header {
		header[name] = values
	}
	response, err := t.do(ctx, http.MethodPost, t.url, header, m.Bytes())
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if session := response.Header.Get(protocol.HeaderSession); session != "" && m.Method == "initialize" {
		t.session.Store(&session)
	}
	switch {
	case isEventStream(response):
		return t.follow(ctx, response.Body, call)
	case response.StatusCode >= 300:
		return t.refusal(readStatus(response), header.Get(protocol.HeaderSession) != "", call)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, protocol.MaxMessage+1))
	switch {
	case err != nil:
		return err
	case len(body) > protocol.MaxMessage:
		return errTooLong(&protocol.TooLong{})
	}
	t.conn.receive(body, call)
	return &statusError{response.StatusCode, []byte("no MCP response in it; check the url")}
}

// refusal reads an error status. A server that has forgotten the session has not run the request.
func (t *streamable) refusal(e *statusError, hadSession bool, call *call) error {
	namesSession := e.status == http.StatusBadRequest && bytes.Contains(bytes.ToLower(e.body), []byte("session"))
	m, fault := protocol.Parse(e.body)
	answered := fault == nil && m.Error != nil && (t.conn.pending(m.ID) == call || e.status == http.StatusBadRequest && m.Error.Code == protocol.CodeUnsupportedVersion)
	if hadSession && (e.status == http.StatusNotFound || namesSession && !answered) {
		t.session.Store(nil)
		call.unsent.Store(true)
		t.conn.stop(errSessionExpired)
		return t.conn.notSent()
	}
	if answered {
		return m.Error
	}
	return e
}

// follow reads a request's stream to its answer. A legacy server may close the
// stream early and have the client resume it, which repeats nothing.
func (t *streamable) follow(ctx context.Context, body io.Reader, call *call) error {
	waiting := func() bool { return !call.finished.Load() }
	events := protocol.NewEventReader(body)
	err := t.readEvents(events, call, waiting)
	for tries := 0; waiting() && events.LastID != "" && !t.conn.modern() && tries < maxResumes; tries++ {
		sleep(ctx, cmp.Or(events.Retry, time.Second))
		last := events.LastID
		if events, err = t.get(ctx, events, call, waiting, nil); events.LastID != last {
			tries = -1
		}
	}
	if !waiting() { // read to the end, so that the connection can be used again
		defer time.AfterFunc(time.Second, call.abandon).Stop()
		_, _ = io.Copy(io.Discard, body)
	}
	return fmt.Errorf("its stream ended before the answer: %w", err)
}

// get opens a stream, from where an earlier one stopped, and reads it.
func (t *streamable) get(ctx context.Context, from *protocol.EventReader, parent *call, more func() bool, opened chan<- struct{}) (*protocol.EventReader, error) {
	header := t.header("")
	if header.Set("Accept", "text/event-stream"); from.LastID != "" {
		header.Set("Last-Event-ID", from.LastID)
	}
	response, err := t.do(ctx, http.MethodGet, t.url, header, nil)
	select {
	case opened <- struct{}{}:
	default:
	}
	if err != nil {
		return from, err
	}
	defer response.Body.Close()
	if !isEventStream(response) {
		return from, readStatus(response)
	}
	events := protocol.NewEventReader(response.Body)
	events.LastID, events.Retry = from.LastID, from.Retry
	return events, t.readEvents(events, parent, more)
}

// listen holds the stream on which a legacy server sends what belongs to no request, if it offers one.
func (t *streamable) listen(opened chan<- struct{}) {
	ctx, events := t.conn.ctx, &protocol.EventReader{}
	for pause := time.Second; ctx.Err() == nil; pause = min(2*pause, time.Minute) {
		began := time.Now()
		var err error
		events, err = t.get(ctx, events, nil, func() bool { return true }, opened)
		if e, ok := errors.AsType[*statusError](err); ok && e.status < 500 {
			return
		}
		if time.Since(began) > pause {
			pause = time.Second
		}
		sleep(ctx, max(events.Retry, pause))
	}
}

func (t *streamable) close() {
	defer t.client.CloseIdleConnections()
	if t.session.Load() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), exitWait)
	defer cancel()
	if response, err := t.do(ctx, http.MethodDelete, t.url, t.header(""), nil); err == nil {
		_ = response.Body.Close()
	}
}
