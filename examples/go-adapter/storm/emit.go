package storm

// Emit describes a new tuple. Only Values is needed.
type Emit struct {
	Values  []any
	Stream  string
	Task    int      // The receiver of a direct emit.
	Anchors []*Tuple // A bolt's inputs, which fail if this tuple does.
	ID      any      // A spout's message id, which turns tracking on.
}

// Emit sends a tuple. It panics if JSON cannot hold a value.
func (t *Task) Emit(e Emit) {
	t.emit(e, false)
}

// EmitAndAsk sends a tuple and returns the tasks that it went to, which costs a round trip.
func (t *Task) EmitAndAsk(e Emit) []int {
	t.emit(e, true)
	if e.Task != 0 {
		return []int{e.Task} // A direct emit is never answered.
	}
	if t.batch != nil {
		t.send(object{"command": "task_ids", "from": t.emits - 1})
	}
	for {
		m := t.receive()
		if m.Command == "task_ids" {
			return m.Tasks[0]
		}
		t.backlog = append(t.backlog, m)
	}
}

func (t *Task) emit(e Emit, needTaskIDs bool) {
	if e.Values == nil {
		e.Values = []any{}
	}
	if t.batch != nil {
		t.batch.add(encode(e.short()))
	} else {
		t.send(e.plain(needTaskIDs))
	}
	t.emits++
}

func (e Emit) plain(needTaskIDs bool) object {
	return object{
		"command": "emit", "tuple": e.Values, "need_task_ids": needTaskIDs,
		"stream": unlessZero(e.Stream), "task": unlessZero(e.Task),
		"anchors": e.anchorIDs(), "id": e.ID,
	}
}

func (e Emit) short() []any {
	link := e.ID
	if len(e.Anchors) > 0 {
		link = e.anchorIDs()
	}
	if e.Stream == "" && e.Task == 0 {
		return []any{link, e.Values}
	}
	return []any{link, e.Values, unlessZero(e.Stream), unlessZero(e.Task)}
}

func (e Emit) anchorIDs() []any {
	ids := make([]any, len(e.Anchors))
	for i, anchor := range e.Anchors {
		ids[i] = anchor.id
	}
	return ids
}

// unlessZero gives null for a field that is not set. To a host, "" is a stream and 0 a task.
func unlessZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
