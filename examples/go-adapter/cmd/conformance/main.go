// Conformance holds the test components of docs/conformance.md.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"go-adapter/storm"
)

var task = storm.Connect()

func main() {
	if greeting, ok := task.Conf["conformance.greeting"]; ok {
		task.Log(storm.Info, fmt.Sprintf("%v %v", greeting, task.Context["taskid"]))
	}
	switch os.Args[len(os.Args)-1] {
	case "bolt":
		runBolt()
	case "spout":
		runSpout()
	case "idle-spout":
		task.RunSpout(storm.Spout{Next: func() {}})
	}
}

func runBolt() {
	var held []*storm.Tuple
	task.RunBolt(func(tuple *storm.Tuple) {
		if tuple.IsTick() {
			tuple.Values = []any{"tick", tuple.Values[0]}
		}
		switch action, value := tuple.Values[0], tuple.Values[1]; action {
		case "fail":
			task.Fail(tuple)
			return
		case "hold":
			held = append(held, tuple)
			return
		case "release":
			task.Emit(storm.Emit{Values: []any{value}, Anchors: held})
			for _, each := range held {
				task.Ack(each)
			}
			held = nil
		case "tick":
			report("tick", value)
		case "origin":
			report("origin", []any{tuple.Component, tuple.Stream, tuple.Task})
		default:
			perform(action, value, storm.Emit{Anchors: []*storm.Tuple{tuple}})
		}
		task.Ack(tuple)
	})
}

func runSpout() {
	script := task.Conf["conformance.script"].([]any)
	task.RunSpout(storm.Spout{
		Next: func() {
			if len(script) > 0 {
				order := script[0].([]any)
				script = script[1:]
				perform(order[0], order[1], storm.Emit{ID: order[1]})
			}
		},
		Activate:   func() { report("activate", nil) },
		Deactivate: func() { report("deactivate", nil) },
		Ack:        func(id any) { report("ack", id) },
		Fail:       func(id any) { report("fail", id) },
	})
}

func report(kind, value any) {
	task.Emit(storm.Emit{Values: []any{kind, value}, Stream: "report"})
}

func perform(action, value any, emit storm.Emit) {
	emit.Values = []any{value}
	switch action {
	case "echo":
		task.Emit(emit)
	case "route":
		report(value, task.EmitAndAsk(emit))
	case "direct":
		emit.Stream, emit.Task = "direct", 7
		task.Emit(emit)
	case "count":
		for number := 1; number <= 3; number++ {
			emit.Values[0] = number
			task.Emit(emit)
		}
	case "sleep":
		task.Emit(emit)
		seconds, _ := value.(json.Number).Float64()
		time.Sleep(time.Duration(seconds * float64(time.Second)))
	case "log":
		task.Log(storm.Warn, value.(string))
	case "metric":
		task.Metric("seen", value)
	case "print":
		fmt.Println(value)
	case "throw":
		panic(value)
	case "unwritable":
		emit.Values[0] = make(chan int)
		task.Emit(emit)
	case "finish":
		task.Finish()
	case "abort":
		task.Abort(value.(string))
	}
}
