package storm

import "encoding/json"

// Tuple is a bolt's input. Settle each with Ack or Fail, at once or later.
type Tuple struct {
	Component, Stream string
	Task              int
	Values            []any

	id      any // A string, or an int64 if it came in a batch.
	settled bool
}

// IsTick says whether the host's timer sent this tuple.
func (tuple *Tuple) IsTick() bool {
	return tuple.Task == -1 && tuple.Stream == "__tick"
}

// RunBolt calls process for each tuple until the host closes the input. A panic fails the tuple.
func (t *Task) RunBolt(process func(*Tuple)) {
	deliver := func(m message, id any, values []any) {
		tuple := &Tuple{Component: m.Comp, Stream: m.Stream, Task: m.Task, Values: values, id: id}
		if !t.survives(func() { process(tuple) }) {
			t.Fail(tuple)
		}
	}
	for {
		switch m := t.next(); {
		case m.Task == -1 && m.Stream == "__heartbeat":
			t.send(object{"command": "sync"})
		case m.Command == "tuples":
			first, _ := m.ID.(json.Number).Int64()
			for i, values := range m.Tuples {
				deliver(m, first+int64(i), values)
				t.batch.markDone(first + int64(i))
			}
		default:
			deliver(m, m.ID, m.Tuple)
		}
	}
}

// Ack says that a tuple has been dealt with. Emit first.
func (t *Task) Ack(tuple *Tuple) {
	t.settle(tuple, "ack")
}

// Fail asks the spout for a replay.
func (t *Task) Fail(tuple *Tuple) {
	t.settle(tuple, "fail")
}

func (t *Task) settle(tuple *Tuple, verdict string) {
	if tuple.settled {
		return // A second verdict would be fatal on Storm.
	}
	tuple.settled = true
	if _, batched := tuple.id.(int64); batched && verdict == "ack" {
		t.batch.add(encode(tuple.id))
	} else {
		t.send(object{"command": verdict, "id": tuple.id})
	}
}
