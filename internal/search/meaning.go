package search

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"scrimp/internal/catalog"
	"scrimp/internal/embed"
	"scrimp/internal/embed/matmul"
)

// meaning holds the tools' vectors under one model. It takes them from the
// cache, and makes the others in the background, one at a time.
type meaning struct {
	model *model
	opts  *Options

	ctx      context.Context // ends when no vector is missing, or none more will be made
	stop     context.CancelFunc
	workers  sync.WaitGroup
	deadline time.Time // until which a search waits for missing vectors

	mu        sync.RWMutex
	vectors   matmul.Matrix // an output for each tool
	known     []bool
	smallTalk []float32
	missing   map[contentKey]*job
	queue     []contentKey // of missing vectors that no worker has taken
	file      *vectorFile
}

// job is a vector to be made: the mean of some texts'.
type job struct {
	texts []string
	tools []int // none for small talk
}

// patience is how long searches wait for the vectors of new tools, after the first has asked.
const patience = 2 * time.Second

func newMeaning(m *model, tools []*catalog.Tool, opts *Options) *meaning {
	s := &meaning{model: m, opts: opts, deadline: time.Now().Add(patience), known: make([]bool, len(tools)), file: newVectorFile(opts.Dirs, m.Model)}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.vectors.Reset(m.Dim, len(tools))
	s.missing = map[contentKey]*job{}
	for i, tool := range tools {
		texts := []string{gist(tool)}
		key := keyOf(texts)
		if s.missing[key] == nil {
			s.missing[key], s.queue = &job{texts: texts}, append(s.queue, key)
		}
		s.missing[key].tools = append(s.missing[key].tools, i)
	}
	// In a random order, processes that start together do different parts of the work.
	rand.Shuffle(len(s.queue), func(i, j int) { s.queue[i], s.queue[j] = s.queue[j], s.queue[i] })
	texts := smallTalk()
	s.missing[keyOf(texts)], s.queue = &job{texts: texts}, append(s.queue, keyOf(texts))
	s.file.readNew(s.fill)
	s.start(1)
	return s
}

func (s *meaning) start(workers int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; workers > 0 && s.ctx.Err() == nil; workers-- {
		s.workers.Go(s.work)
	}
}

// close waits for the vectors that are being made, and starts no more. It accepts nil.
func (s *meaning) close() {
	if s == nil {
		return
	}
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.workers.Wait()
}

// fill puts a vector in its places, if it is missing. The caller holds the lock.
func (s *meaning) fill(key contentKey, vector []float32) {
	j := s.missing[key]
	if j == nil {
		return
	}
	if j.tools == nil {
		s.smallTalk = append(s.smallTalk, vector...)
	}
	for _, i := range j.tools {
		s.vectors.Set(i, vector, 1)
		s.known[i] = true
	}
	if delete(s.missing, key); len(s.missing) == 0 {
		s.missing, s.queue = nil, nil
		s.stop()
	}
}

// work makes vectors until none is left to take.
func (s *meaning) work() {
	for key, j := s.take(); j != nil; key, j = s.take() {
		mean := make([]float32, s.model.Dim)
		for _, text := range j.texts {
			vector, err := s.model.Embed(text)
			if err != nil {
				s.model.fail(s.opts, err)
				s.stop()
				return
			}
			for i, v := range vector {
				mean[i] += v / float32(len(j.texts))
			}
		}
		s.mu.Lock()
		s.file.append(key, mean)
		s.fill(key, mean)
		s.mu.Unlock()
	}
}

// take returns a job that neither this process nor another has done, or nil.
func (s *meaning) take() (contentKey, *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file.readNew(s.fill)
	for len(s.queue) > 0 && s.ctx.Err() == nil {
		key := s.queue[len(s.queue)-1]
		if s.queue = s.queue[:len(s.queue)-1]; s.missing[key] != nil {
			return key, s.missing[key]
		}
	}
	return contentKey{}, nil
}

// finish makes the missing vectors on several cores, and returns when they are there or ctx ends.
func (s *meaning) finish(ctx context.Context, progress func(done, total int)) {
	s.start(embed.Parallel() - 1)
	for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil && s.ctx.Err() == nil; {
		select {
		case <-tick:
		case <-ctx.Done():
		case <-s.ctx.Done():
		}
		if progress != nil {
			progress(s.count(), len(s.known))
		}
	}
}

func (s *meaning) count() (known int) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, is := range s.known {
		if is {
			known++
		}
	}
	return known
}

// nearness returns how near each tool is to a query, in standard deviations
// above the tools' mean, which is one scale for all models and languages. It is
// NaN for a tool that has no vector yet, and nil when the model fails.
func (s *meaning) nearness(query string) []float32 {
	vector, err := s.model.Embed(query)
	if err != nil {
		s.model.fail(s.opts, err)
		return nil
	}
	select {
	case <-s.ctx.Done():
	case <-time.After(time.Until(s.deadline)):
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, v := range s.smallTalk {
		vector[i] -= smallTalkWeight * v
	}
	near := s.vectors.Mul(vector)
	var n, sum, squares float64
	for i, v := range near {
		if s.known[i] {
			n, sum, squares = n+1, sum+float64(v), squares+float64(v)*float64(v)
		}
	}
	mean := sum / n
	deviation := math.Sqrt(max(squares/n-mean*mean, 1e-12))
	for i, v := range near {
		if near[i] = float32((float64(v) - mean) / deviation); !s.known[i] {
			near[i] = float32(math.NaN())
		}
	}
	return near
}
