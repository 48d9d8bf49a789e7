package gateway

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"scrimp/internal/protocol"
)

const (
	// keepAlive is the longest silence on a stream, which proxies would take for a dead one.
	keepAlive = 15 * time.Second
	// stallWait is how long a client that does not read can hold up a server, before its stream is cut.
	stallWait = 5 * time.Second
	// writeWait is how long it can take to accept one message.
	writeWait = 2 * time.Minute
)

// event is one message on its way to an HTTP client.
type event struct {
	data   []byte // nil ends the stream with no response
	last   bool
	status int // for a response that is the only message; zero is 200
}

// stream is the outlet of one HTTP response: JSON if its first message is the
// last, and server-sent events otherwise.
type stream struct {
	modern bool
	events chan event
	closed chan struct{}
	close  func()
}

func newStream() *stream {
	s := &stream{events: make(chan event, 8), closed: make(chan struct{})}
	s.close = sync.OnceFunc(func() { close(s.closed) })
	return s
}

func (s *stream) send(m *protocol.Message) bool {
	e := event{data: m.Bytes(), last: m.Method == ""}
	if s.modern && m.Error != nil {
		switch m.Error.Code {
		case protocol.CodeMethodNotFound:
			e.status = http.StatusNotFound
		case protocol.CodeHeaderMismatch, protocol.CodeMissingCapability, protocol.CodeUnsupportedVersion:
			e.status = http.StatusBadRequest
		}
	}
	return s.put(e)
}

func (s *stream) drop() { s.put(event{last: true}) }

func (s *stream) put(e event) bool {
	select {
	case <-s.closed:
		return false
	default:
	}
	select {
	case s.events <- e:
		return true
	case <-s.closed:
	case <-time.After(stallWait):
		s.close()
	}
	return false
}

// serve writes the stream until its last message, and reports whether it got
// that far. A stream that belongs to no request opens at once, and ends with stop.
func (s *stream) serve(w http.ResponseWriter, r *http.Request, stop <-chan struct{}) (answered bool) {
	defer s.close()
	control, streaming := http.NewResponseController(w), false
	write := func(format string, args ...any) bool {
		if !streaming {
			streaming = true
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Cache-Control", "no-cache")
			w.Header().Set("X-Accel-Buffering", "no")
		}
		_ = control.SetWriteDeadline(time.Now().Add(writeWait)) // a test's recorder has none
		_, err := fmt.Fprintf(w, format, args...)
		return err == nil && control.Flush() == nil
	}
	if stop != nil && !write(": open\n\n") {
		return false
	}
	for ticks := time.Tick(keepAlive); ; {
		select {
		case e := <-s.events:
			switch {
			case e.data == nil && !streaming:
				w.WriteHeader(http.StatusAccepted)
			case e.last && !streaming:
				writeJSON(w, max(e.status, http.StatusOK), e.data)
			case e.data != nil && !write("event: message\ndata: %s\n\n", e.data):
				return false
			}
			if e.last {
				return true
			}
		case <-ticks:
			if !write(": still working\n\n") {
				return false
			}
		case <-s.closed:
			return false
		case <-stop:
			return false
		case <-r.Context().Done():
			return false
		}
	}
}

// standingStream is a legacy session's GET stream, for what belongs to no
// request. While the client holds none open, that is lost.
type standingStream struct{ current atomic.Pointer[stream] }

func (s *standingStream) send(m *protocol.Message) bool {
	current := s.current.Load()
	return current != nil && current.send(m)
}

func (*standingStream) drop() {}

// serve takes the place of any earlier stream, whose connection may be dead.
func (s *standingStream) serve(w http.ResponseWriter, r *http.Request, of *session) {
	next, stop := newStream(), make(chan struct{})
	if earlier := s.current.Swap(next); earlier != nil {
		earlier.close()
	}
	go func() {
		defer close(stop)
		select {
		case <-of.ctx.Done():
		case <-of.g.draining:
		case <-next.closed:
		}
	}()
	next.serve(w, r, stop)
}
