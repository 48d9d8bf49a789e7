package page

import (
	"context"

	"scrimp/internal/store"
)

const (
	// SpentCap is the cap on a reply once its session's budget is spent.
	SpentCap = 600
	// MinCap is the least cap that leaves room for a trailer and a page. A lower
	// one counts as this.
	MinCap = 50

	noLimit = 1 << 30
)

// allowance is what one reply may take, in tokens.
type allowance struct {
	whole int // a result of this size passes untouched
	page  int // the size of a reply that holds a page
	// left is what is left of the session's budget, if it has one.
	left     int
	budgeted bool
}

func (p *Pager) serverCap(server string) int {
	if limit := p.cfg.Cap(server); limit > 0 {
		return min(max(limit, MinCap), noLimit)
	}
	return noLimit
}

// leastLimit is the tokens that pass whatever has been spent.
func (p *Pager) leastLimit(server string) int { return min(p.serverCap(server), SpentCap) }

// allowance lets a page take half of what is left of the budget, so that pages
// shrink as it runs down.
func (p *Pager) allowance(ctx context.Context, session store.Session, server string, fresh store.Freshness) allowance {
	most := p.serverCap(server)
	if p.cfg.Budget() == 0 || !p.cfg.Cuts(server) {
		return allowance{whole: most, page: most}
	}
	left := max(p.cfg.Budget()-p.store.Spent(ctx, session, fresh), 0)
	return allowance{whole: min(most, max(left, SpentCap)), page: min(most, max(left/2, SpentCap)), left: left, budgeted: true}
}

// charge spends tokens, and lets other processes know before the reply goes.
func (p *Pager) charge(ctx context.Context, session store.Session, tokens int) {
	if p.store.Spend(session, tokens); p.cfg.Budget() > 0 {
		p.store.Spent(ctx, session, store.Current())
	}
}
