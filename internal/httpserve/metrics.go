package httpserve

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"scrimp/internal/store"
	"scrimp/internal/version"
)

// buckets are the upper bounds of the duration histogram, in seconds.
var buckets = [...]float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60}

// Metrics counts requests and uses, and serves them in Prometheus's text
// format. The zero value is ready. No label holds a caller, a tool's name or
// anything else that a request can choose, so the series are bounded.
type Metrics struct {
	// Sessions returns how many are open. It may be nil.
	Sessions func() int

	open atomic.Int64

	mu       sync.Mutex
	statuses map[int]int
	uses     map[useLabels]*useTotals
}

type useLabels struct {
	kind    store.Kind
	server  string
	outcome store.Outcome
}

type useTotals struct {
	count, produced, sent int
	seconds               float64
	within                [len(buckets)]int
}

// Observe counts one use. A nil Metrics counts nothing.
func (m *Metrics) Observe(use store.Use) {
	if m == nil {
		return
	}
	labels := useLabels{use.Kind, use.Server, use.Outcome}
	if use.Outcome == store.OutcomeInvalid || use.Outcome == store.OutcomeDenied {
		labels.server = "" // the caller may have made the name up
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.uses == nil {
		m.uses = map[useLabels]*useTotals{}
	}
	totals := m.uses[labels]
	if totals == nil {
		totals = &useTotals{}
		m.uses[labels] = totals
	}
	totals.count++
	totals.produced += use.Produced
	totals.sent += use.Sent
	totals.seconds += use.Duration.Seconds()
	for i, bound := range buckets {
		if use.Duration.Seconds() <= bound {
			totals.within[i]++
		}
	}
}

// count tallies the requests that next answers.
func (m *Metrics) count(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.open.Add(1)
		defer m.open.Add(-1)
		recorder := &statusRecorder{w, http.StatusOK}
		next.ServeHTTP(recorder, r)
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.statuses == nil {
			m.statuses = map[int]int{}
		}
		m.statuses[recorder.status]++
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *statusRecorder) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

// Unwrap lets an http.ResponseController reach the connection.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	var page exposition
	page.family("scrimp_build_info", "gauge", "The version of scrimp.")
	page.sample("", label("version", version.Version), 1)
	page.family("scrimp_http_requests_open", "gauge", "Requests and streams under way.")
	page.sample("", "", m.open.Load())
	if m.Sessions != nil {
		page.family("scrimp_sessions_open", "gauge", "Sessions, which count against maxSessions.")
		page.sample("", "", m.Sessions())
	}
	m.writeCounters(&page)
	samples := []metrics.Sample{{Name: "/sched/goroutines:goroutines"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	page.family("go_goroutines", "gauge", "Goroutines that exist.")
	page.sample("", "", samples[0].Value.Uint64())
	page.family("go_gc_heap_live_bytes", "gauge", "Heap in use after the last garbage collection.")
	page.sample("", "", samples[1].Value.Uint64())
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = page.WriteTo(w)
}

func (m *Metrics) writeCounters(page *exposition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	page.family("scrimp_http_requests_total", "counter", "Requests answered, by status.")
	for _, status := range slices.Sorted(maps.Keys(m.statuses)) {
		page.sample("", label("code", strconv.Itoa(status)), m.statuses[status])
	}
	uses := make(map[string]*useTotals, len(m.uses))
	for l, totals := range m.uses {
		uses[label("kind", string(l.kind))+","+label("server", l.server)+","+label("outcome", string(l.outcome))] = totals
	}
	order := slices.Sorted(maps.Keys(uses))
	counter := func(name, help string, value func(*useTotals) int) {
		page.family(name, "counter", help)
		for _, labels := range order {
			page.sample("", labels, value(uses[labels]))
		}
	}
	counter("scrimp_uses_total", "Calls, searches, pages, scripts and tool lists.", func(t *useTotals) int { return t.count })
	counter("scrimp_tokens_produced_total", "Tokens that the servers gave.", func(t *useTotals) int { return t.produced })
	counter("scrimp_tokens_sent_total", "Tokens that reached the model.", func(t *useTotals) int { return t.sent })
	page.family("scrimp_use_duration_seconds", "histogram", "How long each use took.")
	for _, labels := range order {
		totals := uses[labels]
		for i, bound := range buckets {
			page.sample("_bucket", labels+","+label("le", fmt.Sprint(bound)), totals.within[i])
		}
		page.sample("_bucket", labels+","+label("le", "+Inf"), totals.count)
		page.sample("_sum", labels, totals.seconds)
		page.sample("_count", labels, totals.count)
	}
}

// exposition is a page in Prometheus's text format.
type exposition struct {
	bytes.Buffer
	name string // of the family being written
}

func (e *exposition) family(name, kind, help string) {
	e.name = name
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
}

func (e *exposition) sample(suffix, labels string, value any) {
	if labels != "" {
		labels = "{" + labels + "}"
	}
	fmt.Fprintf(e, "%s%s%s %v\n", e.name, suffix, labels, value)
}

var labelEscapes = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`) })

func label(name, value string) string { return name + `="` + labelEscapes().Replace(value) + `"` }
