package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"strings"

	"scrimp/internal/login"
	"scrimp/internal/protocol"
)

// remote is what the two HTTP transports share.
type remote struct {
	conn   *conn
	client *http.Client
	url    string
}

func newRemote(c *conn) remote {
	client, url := login.Client(c.config, c.link.server.pool.dirs)
	return remote{c, client, url}
}

func (r remote) evidence() (string, []string) { return "", login.Secrets(r.client) }

func (r remote) do(ctx context.Context, method, url string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if request.Header = header; body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return r.client.Do(request)
}

// statusError is an HTTP response that carries no JSON-RPC answer.
type statusError struct {
	status int
	body   []byte
}

func readStatus(response *http.Response) *statusError {
	body, _ := io.ReadAll(io.LimitReader(response.Body, keptOutput)) // the status is the news
	return &statusError{response.StatusCode, body}
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("it answered HTTP %d %s", e.status, http.StatusText(e.status))
	if body := strings.TrimSpace(string(e.body)); body != "" && body[0] != '<' {
		text += ": " + body
	}
	return text
}

// refusedByHTTP reports whether the address may be one of the old HTTP+SSE transport.
func refusedByHTTP(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.status >= 400 && e.status < 500 && e.status != http.StatusUnauthorized && e.status != http.StatusForbidden
}

// TurnedAway reports whether a server refused a request by its HTTP status alone,
// as some do for a method that they do not know.
func TurnedAway(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && (e.status == http.StatusBadRequest || e.status == http.StatusNotFound || e.status == http.StatusMethodNotAllowed)
}

// neverArrived reports whether a request failed before the server could act on it.
func neverArrived(err error) bool {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.status >= 400 && e.status < 500
	}
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.As(err, new(*login.NeededError))
}

func isEventStream(response *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return response.StatusCode == http.StatusOK && kind == "text/event-stream"
}

// readEvents hands a stream's messages to the connection until it ends, or
// until more says so. parent is the call whose stream it is, if any.
func (r remote) readEvents(events *protocol.EventReader, parent *call, more func() bool) error {
	for more() {
		event, err := events.Next()
		switch tooLong, ok := errors.AsType[*protocol.TooLong](err); {
		case ok && parent == nil:
			r.conn.tooLong(tooLong)
		case ok:
			parent.finish(nil, errTooLong(tooLong))
		case err != nil:
			return err
		case event.Name == "" || event.Name == "message":
			r.conn.receive(event.Data, parent)
		}
	}
	return nil
}
