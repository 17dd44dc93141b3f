package storm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"log"
	"os"
)

// wire carries frames: a JSON text, and then a line "end".
type wire struct {
	in  *bufio.Reader
	out *os.File
}

func openWire() *wire {
	w := &wire{in: bufio.NewReader(os.Stdin), out: os.Stdout}
	os.Stdout = os.Stderr // The user's prints must stay out of the protocol.
	return w
}

func (w *wire) read() []byte {
	var frame []byte
	for {
		line, err := w.in.ReadBytes('\n')
		if err != nil {
			os.Exit(0) // The end of input is the only message of shutdown.
		}
		if string(line) == "end\n" {
			return bytes.TrimSpace(frame)
		}
		frame = append(frame, line...)
	}
}

func (w *wire) write(frame []byte) {
	if _, err := w.out.Write(append(frame, "\nend\n"...)); err != nil {
		log.Fatal(err)
	}
}

func decode(frame []byte, into any) {
	decoder := json.NewDecoder(bytes.NewReader(frame))
	decoder.UseNumber() // A float64 would round large integers, and turn 1.0 into 1.
	if err := decoder.Decode(into); err != nil {
		log.Fatalf("cannot read the frame %.200q: %v", frame, err)
	}
}

// encode panics if JSON cannot hold the value, which fails the tuple in hand.
func encode(value any) []byte {
	frame, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return frame
}
