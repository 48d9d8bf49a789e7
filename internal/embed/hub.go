package embed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"scrimp/internal/version"
)

// Hub is a Source on the Hugging Face hub or a mirror of it. Requests go
// through the proxy that HTTPS_PROXY names, and carry no token.
type Hub struct {
	Endpoint string
	Model    Manifest
	Patience time.Duration // how long a transfer may bring nothing
	Pause    time.Duration // before a failed request is first tried again
}

// NewHub returns the hub that HF_ENDPOINT names, or the public one.
func NewHub(model Manifest) *Hub {
	return &Hub{cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), model, time.Minute, time.Second}
}

// statusError is a refusal by the hub.
type statusError struct {
	code  int
	after time.Duration // what Retry-After asked for
}

func (e statusError) Error() string {
	return fmt.Sprintf("the hub answered %d %s", e.code, http.StatusText(e.code))
}

// Open tries again, three times, when the hub is busy or cannot be reached.
func (h *Hub) Open(ctx context.Context, name string, offset int64) (io.ReadCloser, int64, error) {
	const retries = 3
	revision := h.Model.Revision
	for try := 0; ; try++ {
		body, start, err := h.get(ctx, revision, name, offset)
		var status statusError
		refused := errors.As(err, &status) && status.code < 500 && status.code != http.StatusTooManyRequests
		if status.code == http.StatusNotFound && revision != "main" {
			revision = "main" // some mirrors keep no history; the hash still decides
			continue
		}
		if err == nil || refused || try >= retries {
			return body, start, err
		}
		select {
		case <-time.After(max(h.Pause<<try, min(status.after, h.Patience))):
		case <-ctx.Done():
			return nil, 0, ctx.Err()
		}
	}
}

func (h *Hub) get(ctx context.Context, revision, name string, offset int64) (_ io.ReadCloser, start int64, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{patience: h.Patience, cancel: cancel}
	body.watch = time.AfterFunc(h.Patience, func() { cancel(fmt.Errorf("the hub sent nothing for %v", h.Patience)) })
	defer func() {
		if err != nil {
			body.Close()
		}
		if wrapper := new(url.Error); errors.As(err, &wrapper) {
			err = wrapper.Err // the address may hold a password or a signature
		}
	}()
	address := strings.Join([]string{strings.TrimRight(h.Endpoint, "/"), h.Model.Name, "resolve", revision, name}, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("User-Agent", "scrimp/"+version.Version)
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	if body.response, err = http.DefaultClient.Do(request); err != nil { //nolint:bodyclose // watchedBody closes it
		return nil, 0, err
	}
	switch code := body.response.StatusCode; code {
	case http.StatusOK:
		return body, 0, nil
	case http.StatusPartialContent:
		return body, offset, nil
	default:
		seconds, _ := strconv.Atoi(body.response.Header.Get("Retry-After"))
		return nil, 0, statusError{code, time.Duration(seconds) * time.Second}
	}
}

// watchedBody is a response's body that fails when it stalls.
type watchedBody struct {
	response *http.Response
	patience time.Duration
	watch    *time.Timer
	cancel   context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watch.Reset(b.patience)
	return b.response.Body.Read(p)
}

func (b *watchedBody) Close() error {
	b.watch.Stop()
	defer b.cancel(nil)
	if b.response == nil {
		return nil
	}
	return b.response.Body.Close()
}
