package gateway

import "sync/atomic"

// maxResting is the most goroutines that wait for work.
const maxResting = 4

// workers runs each task on a goroutine of its own, and reuses a few. A new
// one would spend longer growing its stack than on the call.
type workers struct {
	tasks   chan func()
	resting atomic.Int32
	stop    <-chan struct{}
}

func (w *workers) run(task func()) {
	select {
	case w.tasks <- task:
	default:
		go w.work(task)
	}
}

func (w *workers) work(task func()) {
	for task != nil {
		task()
		if task = nil; w.resting.Add(1) <= maxResting {
			select {
			case task = <-w.tasks:
			case <-w.stop:
			}
		}
		w.resting.Add(-1)
	}
}
