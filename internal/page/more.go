package page

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/store"
	"scrimp/internal/tokens"
)

// Request is the arguments of get_more. Together they apply in turn: JQ, then
// Lines, then Find.
type Request struct {
	Cursor string
	Find   string
	JQ     string
	Lines  string // "120-180", "120-" or "-50"
}

// query names what the request selects, without keeping it.
func (r Request) query() string {
	if r.Find == "" && r.JQ == "" && r.Lines == "" {
		return ""
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q", r.Find, r.JQ, r.Lines)))
}

// More answers get_more, and charges the answer to the session. A failure is
// an isError result that says what to do.
//
// Find, JQ and Lines see the tool's whole result, from any cursor that came of it. A
// cursor that they gave pages their own output, also when they are repeated.
func (p *Pager) More(ctx context.Context, session store.Session, request Request) Delivered {
	source, at, err := p.resolve(ctx, session, request.Cursor)
	limit := p.allowance(ctx, session, source.Server, store.Current())
	var out Delivered
	switch query := request.query(); {
	case err != nil:
	case query == "" || query == source.Query:
		out, err = p.nextPage(ctx, source, at, limit)
	default:
		out, err = p.search(ctx, source, request, limit)
	}
	if err != nil {
		message := err.Error()
		n, count := tokens.Prefix(message, limit.page)
		out = Delivered{Result: protocol.ErrorResult(message[:n]), Sent: count}
	}
	out.Server, out.Tool = source.Server, source.Tool
	p.charge(ctx, session, out.Sent)
	return out
}

// Value returns the whole result that a cursor came of, as one value:
// structured content, else the text parsed as JSON, else the text.
func (p *Pager) Value(ctx context.Context, session store.Session, cursor string) (rawjson.Value, error) {
	source, _, err := p.resolve(ctx, session, cursor)
	if err != nil {
		return nil, err
	}
	l, err := p.loadOriginal(ctx, source)
	if err != nil {
		return nil, err
	}
	return protocol.ParseToolResult(l.body).Whole(), nil
}

func (p *Pager) nextPage(ctx context.Context, source store.Result, at position, limit allowance) (Delivered, error) {
	l, err := p.load(ctx, source)
	if err != nil {
		return Delivered{}, err
	}
	if index, _ := l.doc.locate(at.offset); index == len(l.doc.parts) {
		return Delivered{}, explain(source, store.ErrUnknown)
	}
	texts := (&layout{id: source.ID, doc: l.doc, at: at, allowance: limit, derived: source.Parent != ""}).render()
	return Delivered{Result: protocol.TextResult(texts.page, texts.trailer), Sent: texts.tokens}, nil
}

// search runs jq, lines and find, and delivers the output as a result of its own.
func (p *Pager) search(ctx context.Context, source store.Result, request Request, limit allowance) (Delivered, error) {
	l, err := p.loadOriginal(ctx, source)
	if err != nil {
		return Delivered{}, err
	}
	source.ID, source.Parent, source.Query = store.NewID(), l.id, request.query()
	body, doc, before := l.body, l.doc, lead{}
	if request.JQ != "" {
		if body, before.remark, err = p.filter(ctx, body, request.JQ); err != nil {
			return Delivered{}, err
		}
		if before.subject = "The filter's output"; request.Find+request.Lines != "" {
			doc = parse(body)
		}
	}
	if request.Lines != "" {
		e, err := selectLines(doc, request.Lines)
		if err != nil {
			return Delivered{}, err
		}
		if request.Find != "" { // empty lines keep the numbers right
			e.text = strings.Repeat("\n", e.first-1) + e.text
			doc = &document{parts: []*part{{text: e.text}}}
		}
		body, before = protocol.TextResult(e.text), lead{remark: fmt.Sprintf("Lines %d-%d of %d:", e.first, e.last, e.total)}
	}
	if request.Find != "" {
		found, err := p.find(ctx, body, doc, request.Find)
		if err != nil {
			return Delivered{}, err
		}
		body, before.subject = protocol.TextResult(found), ""
	}
	return firstPage(source, split(view(body)).decode(), limit, before, p.saver(ctx, source, body)), nil
}

func parse(body rawjson.Value) *document { return split(view(body)).decode().document() }

// resolve finds the session's result that a cursor points into.
func (p *Pager) resolve(ctx context.Context, session store.Session, cursor string) (store.Result, position, error) {
	id, at, ok := parseCursor(cursor)
	if id == "" {
		return store.Result{}, at, errors.New("get_more needs the cursor from the last line of a capped reply")
	}
	source, err := p.store.Result(ctx, session.Caller, id)
	if err == nil && !ok {
		err = store.ErrUnknown
	}
	return source, at, explain(source, err)
}

// loadOriginal loads the tool's own result, when source is drawn from it.
func (p *Pager) loadOriginal(ctx context.Context, source store.Result) (*loaded, error) {
	if source.Parent == "" {
		return p.load(ctx, source)
	}
	original, err := p.store.Result(ctx, source.Caller, source.Parent)
	if err != nil {
		return nil, explain(source, err)
	}
	return p.load(ctx, original)
}

func (p *Pager) load(ctx context.Context, source store.Result) (*loaded, error) {
	if l := p.cache.get(source.ID); l != nil {
		return l, nil
	}
	body, err := p.store.Body(ctx, source)
	if err == nil && !rawjson.Valid(body) { // as after a power cut
		err = store.ErrExpired
	}
	if err != nil {
		return nil, explain(source, err)
	}
	l := &loaded{source.ID, body, parse(body)}
	p.cache.put(l)
	return l, nil
}

// explain words an error of the store for the model.
func explain(source store.Result, err error) error {
	tool := cmp.Or(source.Tool, "the tool that gave it")
	if source.Server != "" {
		tool = source.Server + "/" + tool
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, store.ErrUnknown):
		return fmt.Errorf("this cursor is unknown or expired: copy it exactly from the reply's last line, or call %s again", tool)
	case errors.Is(err, store.ErrExpired):
		return fmt.Errorf("this cursor has expired, and its result is no longer stored: call %s again", tool)
	}
	return fmt.Errorf("this cursor cannot be read now; try later, or call %s again: %w", tool, err)
}
