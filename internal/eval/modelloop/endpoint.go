package modelloop

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"scrimp/internal/catalog"
	"scrimp/internal/rawjson"
)

// API is the protocol that an endpoint speaks.
type API string

// The APIs.
const (
	Anthropic API = "anthropic" // Messages
	OpenAI    API = "openai"    // Chat Completions
)

// Endpoint is a model and where to reach it.
type Endpoint struct {
	API   API
	URL   string // of the request itself
	Model string
	// ReplyTokens is the most that one reply may take, reasoning included.
	ReplyTokens int

	key string
}

// NewEndpoint fills in what is empty: the API from the model's name, and the
// base URL and the key from the variables that the API's own SDKs read.
func NewEndpoint(api API, base, model string, replyTokens int) (Endpoint, error) {
	if api == "" {
		if api = OpenAI; strings.HasPrefix(model, "claude") {
			api = Anthropic
		}
	}
	usual, path := "https://api.openai.com/v1", "/chat/completions"
	if api == Anthropic {
		usual, path = "https://api.anthropic.com", "/messages"
	} else if api != OpenAI {
		return Endpoint{}, fmt.Errorf("there is no API %q; want anthropic or openai", api)
	}
	prefix := strings.ToUpper(string(api))
	u, err := url.Parse(cmp.Or(base, os.Getenv(prefix+"_BASE_URL"), usual))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Endpoint{}, fmt.Errorf("the endpoint must be a URL such as http://localhost:8080/v1; see --endpoint and %s_BASE_URL", prefix)
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), path)
	if u.Path == "" || api == Anthropic && !strings.HasSuffix(u.Path, "/v1") {
		u.Path += "/v1"
	}
	u.Path += path
	return Endpoint{API: api, URL: u.String(), Model: model, ReplyTokens: replyTokens, key: strings.TrimSpace(os.Getenv(prefix + "_API_KEY"))}, nil
}

// Host names the endpoint without the parts of its URL that may hold a secret.
func (e Endpoint) Host() string {
	u, _ := url.Parse(e.URL) // NewEndpoint has parsed it
	return u.Host
}

func (e Endpoint) dialect() dialect {
	if e.API == Anthropic {
		return anthropic{}
	}
	return openAI{}
}

// dialect is how one API writes a conversation.
type dialect interface {
	authorize(h http.Header, key string)
	tools(listed []*catalog.Tool) rawjson.Value
	request(e Endpoint, a *arm, messages []rawjson.Value) rawjson.Value
	parse(body []byte) (reply, error)
	// results returns the messages that answer a reply's calls.
	results(results []result) []rawjson.Value
}

// reply is one turn of the model.
type reply struct {
	// message goes back as it came: the APIs want their signed reasoning returned.
	message rawjson.Value
	calls   []toolCall
	text    string
	cut     bool // at ReplyTokens
	usage   Usage
}

type toolCall struct {
	id, name  string
	arguments rawjson.Value
}

type result struct {
	id, text string
	failed   bool
}

// Usage is tokens as the endpoint counts them.
type Usage struct {
	// Input counts the cached tokens too.
	Input  int `json:"input"`
	Cached int `json:"cached"`
	Output int `json:"output"`
}

func (u Usage) plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Cached + v.Cached, u.Output + v.Output}
}

// message is a turn of a conversation in either API.
type message[Content any] struct {
	Role    string  `json:"role"`
	Content Content `json:"content"`
}
