// Sentences is a spout that emits two sentences, and replays any that fails.
package main

import "go-adapter/storm"

func main() {
	task := storm.Connect()
	waiting := []string{"the north wind", "blows in summer"}
	send := func(sentence any) { task.Emit(storm.Emit{Values: []any{sentence}, ID: sentence}) }
	task.RunSpout(storm.Spout{
		Next: func() {
			if len(waiting) == 0 {
				task.Finish()
				return
			}
			send(waiting[0])
			waiting = waiting[1:]
		},
		Fail: send,
	})
}
