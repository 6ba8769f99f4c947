package harness

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// LinkState is what a link does with traffic.
type LinkState int

// The states of a link.
const (
	Up LinkState = iota
	// Cut closes every connection, old and new.
	Cut
	// BlackHole accepts connections and passes nothing on. Those that it has touched stay dead.
	BlackHole
)

// Link is the network between a client and a server on loopback.
type Link struct {
	Address string

	listener net.Listener
	target   string
	oneWay   atomic.Int64
	// Received counts the bytes that the server has sent.
	Received atomic.Int64

	lock  sync.Mutex
	state LinkState
	wires map[*wire]bool
}

type wire struct {
	client, server net.Conn
	dead           atomic.Bool
}

// NewLink returns a link to a server, which is up and has no delay.
func NewLink(target string) (*Link, error) {
	l := &Link{Address: FreeAddress(), target: target, wires: map[*wire]bool{}}
	var err error
	if l.listener, err = net.Listen("tcp", l.Address); err != nil {
		return nil, err
	}
	go func() {
		for {
			connection, err := l.listener.Accept()
			if err != nil {
				return
			}
			go l.serve(connection)
		}
	}()
	return l, nil
}

// Delay sets the time of a round trip.
func (l *Link) Delay(roundTrip time.Duration) { l.oneWay.Store(int64(roundTrip / 2)) }

// Set changes the link's state.
func (l *Link) Set(state LinkState) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.state = state
	for w := range l.wires {
		l.applyLocked(w)
	}
}

// Close ends the link for good.
func (l *Link) Close() {
	_ = l.listener.Close()
	l.Set(Cut)
}

func (l *Link) applyLocked(w *wire) {
	switch l.state {
	case Cut:
		w.close()
	case BlackHole:
		w.dead.Store(true)
	case Up:
	}
}

func (w *wire) close() {
	_ = w.client.Close()
	_ = w.server.Close()
}

func (l *Link) serve(client net.Conn) {
	server, err := net.Dial("tcp", l.target)
	if err != nil {
		_ = client.Close()
		return
	}
	w := &wire{client: client, server: server}
	l.lock.Lock()
	l.wires[w] = true
	l.applyLocked(w)
	l.lock.Unlock()

	go l.pass(w, server, client, &l.Received)
	l.pass(w, client, server, new(atomic.Int64))
	w.close()
	l.lock.Lock()
	delete(l.wires, w)
	l.lock.Unlock()
}

// pass delays each chunk without holding up the next, as distance does.
func (l *Link) pass(w *wire, from, to net.Conn, count *atomic.Int64) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	underWay := make(chan chunk, 4096)
	go func() {
		defer close(underWay)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if count.Add(int64(n)); n > 0 {
				underWay <- chunk{bytes.Clone(buffer[:n]), time.Now().Add(time.Duration(l.oneWay.Load()))}
			}
			if err != nil {
				return
			}
		}
	}()
	for c := range underWay {
		if time.Sleep(time.Until(c.due)); !w.dead.Load() {
			_, _ = to.Write(c.data) // The reader of that side ends the wire.
		}
	}
	if !w.dead.Load() {
		w.close()
	}
}
