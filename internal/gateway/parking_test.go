package gateway

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAParkedJobIsCancelledWhenItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p parking
		request := &exchange{method: "tools/call"}
		park := func() (*job, string) {
			j := &job{first: request}
			j.ctx, j.cancel = context.WithCancel(t.Context())
			state, _ := p.put("caller", j)
			return j, state
		}
		resumed, resumedState := park()
		left, leftState := park()

		time.Sleep(parkFor - time.Second)
		if p.take("caller", resumedState, request) != resumed {
			t.Error("a job was gone before its time")
		}
		time.Sleep(2 * time.Second)
		if p.take("caller", leftState, request) != nil || left.ctx.Err() == nil {
			t.Error("an expired job can be resumed, or still runs")
		}
		if resumed.ctx.Err() != nil {
			t.Error("a job that was resumed has expired")
		}
	})
}
