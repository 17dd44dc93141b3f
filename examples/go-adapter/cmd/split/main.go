// Split is a bolt that emits the words of each sentence.
package main

import (
	"strings"

	"go-adapter/storm"
)

func main() {
	task := storm.Connect()
	task.RunBolt(func(tuple *storm.Tuple) {
		for _, word := range strings.Fields(tuple.Values[0].(string)) {
			task.Emit(storm.Emit{Values: []any{word}, Anchors: []*storm.Tuple{tuple}})
		}
		task.Ack(tuple)
	})
}
