package script

import (
	"strconv"
	"sync"

	"scrimp/internal/rawjson"
	"scrimp/internal/upstream"
)

// progress is the last value that the client was sent for a script.
type progress struct {
	mu   sync.Mutex
	last float64
	sent bool
}

// progressPeer passes on the progress of one of a script's calls. They all share
// the script's token, under which the protocol wants values that only grow. So a
// note that would step back counts on from the last one, and has no total.
type progressPeer struct {
	upstream.Peer
	progress *progress
}

func (p progressPeer) Notify(method string, params rawjson.Value) {
	if s := p.progress; method == "notifications/progress" {
		s.mu.Lock()
		defer s.mu.Unlock()
		note := rawjson.AsObject(params)
		value, _ := strconv.ParseFloat(string(note.Get("progress")), 64)
		if s.sent && value <= s.last {
			value = s.last + 1
			params = note.With("progress", strconv.AppendFloat(nil, value, 'f', -1, 64)).Without("total").JSON()
		}
		s.last, s.sent = value, true
	}
	p.Peer.Notify(method, params)
}
