// Package storm runs a spout or a bolt as a multilang child of Shamal or Apache Storm.
// docs/writing-an-adapter.md builds it step by step.
package storm

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
)

// Task is a component's side of the conversation with its host. Use it from one goroutine.
// Numbers that come from the host are of type json.Number.
type Task struct {
	Conf, Context map[string]any

	wire     *wire
	batch    *batch    // Nil in plain multilang.
	backlog  []message // Read while waiting for task ids.
	emits    int
	onShamal bool
	finished bool
}

// Level is the level of a log message.
type Level int

// The levels, in the host's numbering.
const (
	Trace Level = iota
	Debug
	Info
	Warn
	Error
)

type object = map[string]any

// message is anything that the host sends after the handshake.
type message struct {
	Command      string
	ID           any
	Comp, Stream string
	Task         int
	Tuple        []any
	Tuples       [][]any
	Acks, Fails  []any
	Credit       int
	Tasks        [][]int
}

// Connect answers the host's handshake. Call it first, and then RunBolt or RunSpout.
func Connect() *Task {
	t := &Task{wire: openWire()}
	var hello struct {
		Conf, Context object
		PidDir        string
		Shamal        *offer
	}
	decode(t.wire.read(), &hello)
	t.Conf, t.Context, t.onShamal = hello.Conf, hello.Context, hello.Shamal != nil
	pid := os.Getpid()
	if err := os.WriteFile(filepath.Join(hello.PidDir, strconv.Itoa(pid)), nil, 0o644); err != nil {
		log.Fatal(err)
	}
	answer := object{"pid": pid}
	if hello.Shamal.has("batch") {
		answer["shamal"] = offer{Version: 1, Capabilities: []string{"batch"}}
		t.batch = &batch{wire: t.wire}
	}
	t.wire.write(encode(answer))
	return t
}

// Log writes to the host's log.
func (t *Task) Log(level Level, text string) {
	t.send(object{"command": "log", "msg": text, "level": level})
}

// Metric reports a value. On Storm the name must be registered in Java.
func (t *Task) Metric(name string, params any) {
	t.send(object{"command": "metrics", "name": name, "params": params})
}

// Abort stops the run with an error, and exits. Storm hears only of the error.
func (t *Task) Abort(text string) {
	command := "error"
	if t.onShamal {
		command = "abort"
	}
	t.send(object{"command": command, "msg": text})
	os.Exit(1)
}

// send does not wait for the batch to fill, so a log line survives a crash that follows it.
func (t *Task) send(plain object) {
	if t.batch == nil {
		t.wire.write(encode(plain))
		return
	}
	t.batch.add(encode(plain))
	t.batch.flush()
}

// receive reads one frame. A plain list of task ids becomes the dialect's message for it.
func (t *Task) receive() (m message) {
	if t.batch != nil {
		t.batch.flush() // The host may be waiting for it.
	}
	frame := t.wire.read()
	if frame[0] == '[' {
		m = message{Command: "task_ids", Tasks: make([][]int, 1)}
		decode(frame, &m.Tasks[0])
	} else {
		decode(frame, &m)
	}
	return m
}

func (t *Task) next() (m message) {
	if len(t.backlog) == 0 {
		return t.receive()
	}
	m, t.backlog = t.backlog[0], t.backlog[1:]
	return m
}

// survives runs the user's code, and reports its panic.
func (t *Task) survives(call func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			t.send(object{"command": "error", "msg": fmt.Sprintf("%v\n%s", cause, debug.Stack())})
		}
	}()
	call()
	return true
}
