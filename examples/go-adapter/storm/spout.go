package storm

import (
	"os"
	"time"
)

const turnLimit = 5 * time.Millisecond

// Spout holds a spout's callbacks. Only Next is needed: it emits what is ready, and returns.
type Spout struct {
	Next, Activate, Deactivate func()
	Ack, Fail                  func(id any)
}

// RunSpout obeys the host until it closes the input. A panic is reported, and ends the process.
func (t *Task) RunSpout(spout Spout) {
	for {
		m := t.next()
		if !t.survives(func() { t.obey(spout, m) }) {
			os.Exit(1)
		}
		t.send(object{"command": "sync"})
	}
}

// Finish says that the spout has nothing more. Next is not called again, and on Shamal the run can end.
func (t *Task) Finish() {
	if t.onShamal && !t.finished {
		t.send(object{"command": "finish"})
	}
	t.finished = true
}

func (t *Task) obey(spout Spout, m message) {
	switch {
	case m.Command == "next" && !t.finished:
		spout.Next()
	case m.Command == "ack":
		tell(spout.Ack, m.ID)
	case m.Command == "fail":
		tell(spout.Fail, m.ID)
	case m.Command == "activate" && spout.Activate != nil:
		spout.Activate()
	case m.Command == "deactivate" && spout.Deactivate != nil:
		spout.Deactivate()
	case m.Command == "turn":
		t.takeTurn(spout, m)
	}
}

func (t *Task) takeTurn(spout Spout, turn message) {
	tell(spout.Ack, turn.Acks...)
	tell(spout.Fail, turn.Fails...)
	limit, start := t.emits+turn.Credit, time.Now()
	for t.emits < limit && !t.finished {
		before := t.emits
		spout.Next()
		if t.emits == before || time.Since(start) > turnLimit {
			return
		}
	}
}

func tell(callback func(id any), ids ...any) {
	if callback == nil {
		return
	}
	for _, id := range ids {
		callback(id)
	}
}
