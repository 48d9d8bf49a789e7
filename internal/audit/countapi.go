package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"scrimp/internal/catalog"
	"scrimp/internal/clients"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
	"scrimp/internal/slim"
)

// DefaultModel is the model that count_tokens is asked about when none is named.
const DefaultModel = "claude-opus-5-6"

const (
	countAttempts = 4
	maxRetryWait  = time.Minute
)

// countAPI is Anthropic's count_tokens endpoint.
type countAPI struct {
	url, key, model string
	client          *http.Client
}

func newCountAPI(model string, getenv func(string) string) (*countAPI, error) {
	api := &countAPI{
		url:   strings.TrimRight(cmp.Or(getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com"), "/") + "/v1/messages/count_tokens",
		key:   strings.TrimSpace(getenv("ANTHROPIC_API_KEY")),
		model: cmp.Or(model, DefaultModel),
		// A redirect would carry the key to another host.
		client: &http.Client{Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	if api.key == "" {
		return api, errors.New("the tokenizer " + Anthropic + " sends your tools' definitions to Anthropic's API: set ANTHROPIC_API_KEY")
	}
	return api, nil
}

// measure asks the API about each server, if this tokenizer is the API's. Every
// request holds one small tool more, and the count of that tool alone is taken
// off, so that the preamble for tool use is in no server's figure.
func (c *Counter) measure(ctx context.Context, r *Report) error {
	if c.api == nil || len(r.Clients) == 0 {
		return nil
	}
	base, err := c.api.count(ctx, nil)
	if err != nil {
		return err
	}
	c.counted = map[*catalog.Tool]int{}
	theirs, ours := 0, 0
	for _, s := range r.rows() {
		if s.catalog == nil || len(s.catalog.Tools) == 0 {
			continue
		}
		tools, size := s.catalog.Tools, 0
		n, err := c.api.count(ctx, tools)
		if refusal, ok := errors.AsType[*apiError](err); ok && refusal.status == http.StatusBadRequest {
			c.refused, r.Warnings = true, append(r.Warnings, fmt.Sprintf("the tokens of %s are an estimate: %v", s.Name, err))
			continue
		} else if err != nil {
			return err
		}
		for _, t := range tools {
			size += o200k(t)
		}
		n = max(n-base, 0)
		theirs, ours = theirs+n, ours+size
		for _, t := range tools { // what is left goes to those that are left, so the sum is exact
			c.counted[t] = n * o200k(t) / size
			n, size = n-c.counted[t], size-o200k(t)
		}
	}
	if ours > 0 {
		c.line = line{slope: float64(theirs) / float64(ours)}
	}
	return nil
}

type apiError struct {
	status  int
	message string
	wait    time.Duration
}

func (e *apiError) Error() string {
	return fmt.Sprintf("count_tokens answered %d: %s", e.status, cmp.Or(e.message, http.StatusText(e.status)))
}

func (api *countAPI) count(ctx context.Context, tools []*catalog.Tool) (int, error) {
	body := api.request(tools)
	for attempt := 1; ; attempt++ {
		n, err := api.post(ctx, body)
		refusal, ok := errors.AsType[*apiError](err)
		if !ok || attempt == countAttempts || refusal.status != http.StatusTooManyRequests && refusal.status < 500 {
			return n, err
		}
		select {
		case <-time.After(refusal.wait):
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

// request writes the tools as the API accepts them: legal, unique names, and a plain object at each root.
func (api *countAPI) request(tools []*catalog.Tool) []byte {
	type definition struct {
		Name        string        `json:"name"`
		Description string        `json:"description,omitempty"`
		Schema      rawjson.Value `json:"input_schema"`
	}
	const probe, maxName = "scrimp_probe", 64
	definitions := []definition{{Name: probe, Schema: slim.PlainRoot(nil)}}
	taken := map[string]bool{probe: true}
	for i, t := range tools {
		name := clients.LegalName(t.Name)
		if len(name) > maxName || taken[name] {
			name = name[:min(len(name), maxName-8)] + "_" + strconv.Itoa(i)
		}
		taken[name] = true
		definitions = append(definitions, definition{name, t.Description, slim.PlainRoot(t.InputSchema)})
	}
	return rawjson.Object{
		{Name: "model", Value: rawjson.Quote(api.model)},
		{Name: "messages", Value: rawjson.Value(`[{"role":"user","content":"."}]`)},
		{Name: "tools", Value: rawjson.Marshal(definitions)},
	}.JSON()
}

func (api *countAPI) post(ctx context.Context, body []byte) (int, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, api.url, bytes.NewReader(body))
	if err != nil {
		return 0, errors.New("ANTHROPIC_BASE_URL is not a URL")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Anthropic-Version", "2023-06-01")
	req.Header.Set("X-Api-Key", api.key)
	resp, err := api.client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok { // whose text has the whole URL
		return 0, fmt.Errorf("count_tokens cannot be reached at %s: %w", req.URL.Host, failed.Err)
	} else if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	data, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // a torn reply has no count
	reply := rawjson.AsObject(data)
	if resp.StatusCode != http.StatusOK {
		message := strings.ReplaceAll(reply.Object("error").Text("message"), api.key, "[ANTHROPIC_API_KEY]")
		refusal := &apiError{status: resp.StatusCode, message: safetext.Cut(safetext.Line(message), 300), wait: time.Second}
		if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
			refusal.wait = min(time.Duration(seconds)*time.Second, maxRetryWait)
		}
		return 0, refusal
	}
	n, err := strconv.Atoi(string(reply.Get("input_tokens")))
	if err != nil {
		return 0, errors.New("count_tokens answered with no input_tokens")
	}
	return n, nil
}
