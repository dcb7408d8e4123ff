package gateway

import (
	"bufio"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/services/httpwire"
	"boxwood/services/link"
)

const idleLines = 8 // for each server and caller

// line is the two sockets of a bus.RemoteLine. It carries one exchange at a time.
type line struct {
	bus.RemoteLine
	pool        *lines
	front, back *link.Conn
	replies     *bufio.Reader // of the front
	user        atomic.Pointer[brokered]
	broken      atomic.Bool
}

// lines are the ways to mcpd, which are kept from one exchange to the next.
type lines struct {
	dial func(bus.Service) (*link.Conn, error)

	mu   sync.Mutex
	idle map[bus.RemoteLine][]*line

	handing sync.Mutex
	mcpd    *link.Conn
}

func (p *lines) take(kind bus.RemoteLine, user *brokered) (l *line, err error) {
	if l = p.takeIdle(kind); l == nil {
		if l, err = p.open(kind); err != nil {
			return nil, err
		}
	}
	l.user.Store(user)
	return l, nil
}

func (p *lines) takeIdle(kind bus.RemoteLine) *line {
	p.mu.Lock()
	defer p.mu.Unlock()
	for idle := p.idle[kind]; len(idle) > 0; idle = p.idle[kind] {
		l := idle[len(idle)-1]
		if p.idle[kind] = idle[:len(idle)-1]; !l.broken.Load() {
			return l
		}
		l.close()
	}
	return nil
}

func (p *lines) open(kind bus.RemoteLine) (*line, error) {
	front, farFront, err := link.Pair()
	if err != nil {
		return nil, err
	}
	defer farFront.Close()
	back, farBack, err := link.Pair()
	if err != nil {
		front.Close()
		return nil, err
	}
	defer farBack.Close()
	l := &line{RemoteLine: kind, pool: p, front: front, back: back, replies: bufio.NewReader(front)}
	if err := p.handOver(kind, farFront, farBack); err != nil {
		l.close()
		return nil, err
	}
	go l.serveBack()
	return l, nil
}

func (p *lines) handOver(kind bus.RemoteLine, sockets ...*os.File) (err error) {
	p.handing.Lock()
	defer p.handing.Unlock()
	if p.mcpd != nil {
		if p.mcpd.Send(kind, sockets...) == nil {
			return nil
		}
		p.mcpd.Close() // it has restarted
	}
	if p.mcpd, err = p.dial(bus.ServiceFrames); err != nil {
		return err
	}
	return p.mcpd.Send(kind, sockets...)
}

// serveBack answers mcpd's requests, each under the permit of the exchange that has the line.
func (l *line) serveBack() {
	defer l.back.Close()
	defer l.broken.Store(true)
	for requests, replies := bufio.NewReader(l.back), httpwire.NewWriter(l.back); ; {
		asked, err := http.ReadRequest(requests)
		user := l.user.Load()
		if err != nil || user == nil || replies.Response(user.answer(asked)) != nil || replies.Flush() != nil {
			return
		}
	}
}

// ready follows a whole reply. It reports whether mcpd will take another request.
func (l *line) ready() bool {
	next, err := l.replies.ReadByte()
	return err == nil && next == httpwire.Ready
}

func (l *line) release() {
	l.user.Store(nil)
	p := l.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle[l.RemoteLine]) < idleLines {
		p.idle[l.RemoteLine] = append(p.idle[l.RemoteLine], l)
	} else {
		l.close()
	}
}

func (l *line) close() { _, _ = l.front.Close(), l.back.Close() }
