package decider

import (
	"time"

	"boxwood/bus"
)

// longestWork is how long senders are kept waiting before they are left to time out.
const longestWork = 2 * time.Minute

// keepWaiting holds every sender through work that may outlast its patience, as
// reading a long history does, until the returned function is called. Their
// messages are then in the backlog.
func (d *decider) keepWaiting() (stop func()) {
	done, heard := make(chan struct{}), make(chan []bus.Message)
	go func() {
		var backlog []bus.Message
		for seen, start := map[string]bool{}, time.Now(); ; {
			select {
			case raw := <-d.messages:
				switch message := bus.Open(raw); {
				case !seen[message.Inbox]:
					seen[message.Inbox], backlog = true, append(backlog, message)
				case message.Inbox != "" && time.Since(start) < longestWork:
					_ = d.daemon.Deliver(message.Inbox, []byte(bus.Holding)) // it is sent again
				}
			case <-done:
				heard <- backlog
				return
			}
		}
	}()
	return func() {
		close(done)
		d.backlog = append(d.backlog, <-heard...)
	}
}
