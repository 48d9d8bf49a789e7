package page

import (
	"testing"

	"scrimp/internal/protocol"
)

func TestPagesShrinkAsTheBudgetRunsDown(t *testing.T) {
	m := newModel(t, `{"sessionBudget": 12000}`)
	processes, large := []*model{m, m.restarted()}, protocol.TextResult(prose(900))
	left := 12_000
	var r reply
	for i := range 9 {
		r = processes[i%2].call(large)
		want := min(max(left/2, SpentCap), 4000)
		left = max(left-r.Sent, 0)
		if r.Sent > want || r.Sent < want-40 || *r.BudgetLeft < left-1 || *r.BudgetLeft > left+1 || (r.Note != "") != (left == 0) {
			t.Fatalf("call %d sent %d of %d, with %d left of %d: %q", i, r.Sent, want, *r.BudgetLeft, left, r.Note)
		}
	}
	m.has(r.Note, "scrimp budget --reset")
	m.has(r.Summary, "900 lines")
	m.same(m.rejoin(r), prose(900))
	m.has(m.more(Request{Cursor: r.Cursor, Find: "Line 777 "}).Page, "778:Line 777 ")
	m.same(m.more(Request{Cursor: r.Cursor, JQ: `split("\n")|length`}).Page, "901")
	m.same(m.call(protocol.TextResult(prose(40))).Result.AllText(), prose(40))

	middling := protocol.TextResult(prose(70))
	if !m.restarted().call(middling).HasMore {
		t.Fatal("a new process let a result of fewer bytes than the cap has tokens pass")
	}
	other := *m
	other.session.ID = "another"
	m.same(other.call(middling).raw, string(middling))
	if err := m.restarted().pager.store.ResetBudget(t.Context(), m.session); err != nil {
		t.Fatal(err)
	}
	m.same(m.call(middling).raw, string(middling))
}

func TestSmallRepliesAreCharged(t *testing.T) {
	m := newModel(t, `{"maxOutputTokens": 0, "sessionBudget": 5000}`)
	for range 50 {
		m.call(protocol.TextResult(prose(10)))
	}
	if r := m.call(protocol.TextResult(prose(100))); r.Sent > SpentCap || r.Note == "" {
		t.Fatalf("sent %d: %+v", r.Sent, r.raw)
	}
}
