package storm

import (
	"fmt"
	"sync"
	"time"
)

const (
	holdLimit  = 5 * time.Millisecond
	batchBytes = 32 << 10
)

// offer is the key "shamal" of the handshake and of its answer.
type offer struct {
	Version      int      `json:"version"`
	Capabilities []string `json:"capabilities"`
}

func (o *offer) has(capability string) bool {
	if o == nil {
		return false
	}
	for _, offered := range o.Capabilities {
		if offered == capability {
			return true
		}
	}
	return false
}

// batch gathers items until it is full, the task waits for input, or its timer fires.
type batch struct {
	wire  *wire
	lock  sync.Mutex
	items []byte
	done  int64
	timer *time.Timer // Nil while there is nothing to send.
}

func (b *batch) add(item []byte) {
	b.lock.Lock()
	if len(b.items) > 0 {
		b.items = append(b.items, ',')
	}
	b.items = append(b.items, item...)
	b.startTimer()
	full := len(b.items) >= batchBytes
	b.lock.Unlock()
	if full {
		b.flush()
	}
}

func (b *batch) markDone(id int64) {
	b.lock.Lock()
	defer b.lock.Unlock()
	b.done = id
	b.startTimer()
}

func (b *batch) startTimer() {
	if b.timer == nil {
		b.timer = time.AfterFunc(holdLimit, b.flush)
	}
}

func (b *batch) flush() {
	b.lock.Lock()
	defer b.lock.Unlock()
	if b.timer == nil {
		return
	}
	b.timer.Stop()
	b.wire.write(fmt.Appendf(nil, `{"command":"batch","done":%d,"items":[%s]}`, b.done, b.items))
	b.items, b.timer = b.items[:0], nil
}
