package modelloop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

// The limits of one request.
const (
	maxAttempts  = 7
	firstBackoff = 500 * time.Millisecond
	// longestWait is the longest Retry-After that is sat out. Past it the run stops, to be resumed.
	longestWait    = 5 * time.Minute
	requestTimeout = 10 * time.Minute
	maxReplyBytes  = 16 << 20
)

// sender makes requests of one endpoint.
type sender struct {
	Endpoint
	backoff time.Duration // before the first retry
	// waiting is told of each retry.
	waiting func(cause error, wait time.Duration)
}

// failure is a request that brought no reply.
type failure struct {
	status  int // zero when there was no response
	message string
	passing bool          // the same request may yet succeed
	wait    time.Duration // what the endpoint asks for, or zero
}

func (f *failure) Error() string {
	if f.status == 0 {
		return f.message
	}
	return fmt.Sprintf("HTTP %d: %s", f.status, f.message)
}

// isRejection reports whether an error is about one request, such as its size, and says nothing of the others.
func isRejection(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, f.status)
}

// send returns the model's reply, after waiting out the failures that pass.
func (s *sender) send(ctx context.Context, body []byte) (reply, error) {
	for attempt := 1; ; attempt++ {
		r, failed := s.try(ctx, body)
		switch {
		case failed == nil:
			return r, nil
		case ctx.Err() != nil:
			return reply{}, ctx.Err()
		}
		failed.message = safetext.Cut(safetext.Line(safetext.Secrets{}.Add("API key", s.key).Redact(failed.message)), 400)
		if !failed.passing || attempt == maxAttempts || failed.wait > longestWait {
			return reply{}, failed
		}
		backoff := s.backoff << (attempt - 1)
		wait := cmp.Or(failed.wait, backoff) + rand.N(backoff/4+1) // so that parallel trials do not return as one
		s.waiting(failed, wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}

func (s *sender) try(ctx context.Context, body []byte) (reply, *failure) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, bytes.NewReader(body))
	if err != nil {
		return reply{}, broken(err)
	}
	request.Header.Set("Content-Type", "application/json")
	s.dialect().authorize(request.Header, s.key)
	// A redirect would carry the key to another host.
	client := http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return reply{}, broken(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return reply{}, broken(err)
	case len(data) > maxReplyBytes:
		return reply{}, &failure{message: fmt.Sprintf("the reply is over the limit of %d MB", maxReplyBytes>>20)}
	case response.StatusCode != http.StatusOK:
		return reply{}, s.refused(response, data)
	}
	r, err := s.dialect().parse(rawjson.Compact(data))
	if err != nil {
		return reply{}, &failure{message: fmt.Sprintf("%v; check --api and --endpoint: %s", err, data)}
	}
	return r, nil
}

// broken is the failure of a connection. It leaves out the URL, which may hold a secret.
func broken(err error) *failure {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return &failure{message: err.Error(), passing: true}
}

// refused reads an error response as the APIs' docs and SDKs do.
func (s *sender) refused(response *http.Response, body []byte) *failure {
	status, detail := response.StatusCode, rawjson.AsObject(rawjson.Compact(body)).Object("error")
	f := &failure{status: status, message: cmp.Or(detail.Text("message"), strings.TrimSpace(string(body)), http.StatusText(status)), wait: retryAfter(response.Header)}
	// A spent quota has the status of a rate limit, and no wait mends it.
	spent := detail.Text("type") == "insufficient_quota" || detail.Text("code") == "insufficient_quota" ||
		detail.Object("details").Text("error_code") == "enforced_spend_limit_reached"
	f.passing = !spent && (status >= 500 || slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, status))
	if said, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil {
		f.passing = said
	}
	if status == http.StatusUnauthorized {
		f.message = "check " + strings.ToUpper(string(s.API)) + "_API_KEY: " + f.message
	}
	return f
}

// retryAfter returns the wait that a response asks for, or zero.
func retryAfter(h http.Header) time.Duration {
	seconds, _ := strconv.ParseFloat(h.Get("Retry-After"), 64)
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil {
		seconds = ms / 1000
	} else if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		seconds = time.Until(at).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	return 0
}
