// Package wire is what pyd and its interpreters say to each other: link's frames, holding fields that each
// end in NUL. Paths are bytes, and importing a JSON parser would double the interpreter's start.
package wire

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"boxwood/services/link"
)

// Send writes one message.
func Send(conn *link.Conn, fields []string, files ...*os.File) error {
	return conn.SendBytes([]byte(strings.Join(fields, "\x00")+"\x00"), files...)
}

// Receive reads one message. The caller closes the files.
func Receive(conn *link.Conn) (*Message, []*os.File, error) {
	body, files, err := conn.ReceiveBytes()
	return Parse(body), files, err
}

// Message is read one field at a time. After a field that is missing or malformed, Err is set.
type Message struct {
	rest string
	Err  error
}

// Parse begins to read a message.
func Parse(body []byte) *Message { return &Message{rest: string(body)} }

// Text reads a field.
func (m *Message) Text() string {
	field, rest, found := strings.Cut(m.rest, "\x00")
	if m.rest = rest; !found {
		m.Err = syscall.EINVAL
		return ""
	}
	return field
}

// Int reads a decimal field.
func (m *Message) Int() int {
	n, err := strconv.Atoi(m.Text())
	if errors.Is(err, strconv.ErrRange) {
		m.Err = syscall.EOVERFLOW
	} else if err != nil {
		m.Err = syscall.EINVAL
	}
	return n
}

// Rest reads every field that is left.
func (m *Message) Rest() []string {
	var fields []string
	for m.rest != "" {
		fields = append(fields, m.Text())
	}
	return fields
}

// Ints words numbers as fields.
func Ints[N ~int | ~int64](numbers ...N) []string {
	fields := make([]string, len(numbers))
	for i, n := range numbers {
		fields[i] = strconv.FormatInt(int64(n), 10)
	}
	return fields
}
