package gateway

import (
	"runtime/debug"
	"sync/atomic"
	"time"
)

// restAfter is the quiet time after which memory goes back to the system.
const restAfter = time.Second

// rest gives back the memory that a burst of work has left free. The runtime
// would take minutes over it, in each of a client's many processes.
type rest struct{ armed, worked atomic.Bool }

// afterWork notes that a request has ended.
func (r *rest) afterWork() {
	if r.armed.Swap(true) {
		r.worked.Store(true)
	} else {
		time.AfterFunc(restAfter, r.check)
	}
}

func (r *rest) check() {
	if r.worked.Swap(false) {
		time.AfterFunc(restAfter, r.check)
		return
	}
	r.armed.Store(false)
	debug.FreeOSMemory()
}
