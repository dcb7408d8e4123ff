package main

import (
	"encoding/base64"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// This file is the calling side of services/call, on bare system calls. Its
// test holds it to that package.

const (
	failed           = 125
	scriptDescriptor = 255
	headerSize       = 4
)

func socketPath(service string) string {
	dir := os.Getenv("BOX_SOCKETS")
	if dir == "" {
		dir = "/run/box"
	}
	return dir + "/" + service + ".sock"
}

// descriptor is one of ours, and the number that the command knows it by.
type descriptor struct{ number, fd int }

type request struct {
	argv, env   []string
	dir         string
	umask       int
	descriptors []descriptor
}

func word(text string) string { return `"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"` }

func words(list []string) string {
	if len(list) == 0 {
		return word("")
	}
	return word(strings.Join(list, "\x00") + "\x00")
}

type conn int

// dial tries again for a while, since macOS refuses when the listener's queue is full.
func dial(path string) (conn, error) {
	for tries := 0; ; tries++ {
		fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
		if err != nil {
			return 0, err
		}
		err = syscall.Connect(fd, &syscall.SockaddrUnix{Name: path})
		if tries == 200 || !errors.Is(err, syscall.EINTR) && !errors.Is(err, syscall.ECONNREFUSED) {
			return conn(fd), err
		}
		syscall.Close(fd)
		time.Sleep(10 * time.Millisecond)
	}
}

func (c conn) send(body string, rights []byte) error {
	size := len(body)
	frame := append([]byte{byte(size >> 24), byte(size >> 16), byte(size >> 8), byte(size)}, body...)
	for len(frame) > 0 {
		n, err := syscall.SendmsgN(int(c), frame, rights, nil, 0)
		if err == nil {
			frame, rights = frame[n:], nil
		} else if !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
	return nil
}

func (c conn) receive() (string, error) {
	var frame []byte
	for buffer := make([]byte, 512); ; {
		switch n, err := syscall.Read(int(c), buffer); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return "", err
		case n == 0:
			return "", io.EOF
		default:
			frame = append(frame, buffer[:n]...)
		}
		if len(frame) >= headerSize && len(frame)-headerSize >= int(frame[0])<<24|int(frame[1])<<16|int(frame[2])<<8|int(frame[3]) {
			return string(frame[headerSize:]), nil
		}
	}
}

func (c conn) run(r request, signals <-chan os.Signal) (status int, problem string) {
	var fds []int
	var numbers []string
	for _, d := range r.descriptors {
		fds, numbers = append(fds, d.fd), append(numbers, strconv.Itoa(d.number))
	}
	body := `{"argv":` + words(r.argv) + `,"env":` + words(r.env) + `,"dir":` + word(r.dir) +
		`,"umask":` + strconv.Itoa(r.umask) + `,"numbers":[` + strings.Join(numbers, ",") + `]}`
	if err := c.send(body, syscall.UnixRights(fds...)); err != nil {
		return failed, "the box could not start the command: " + err.Error()
	}
	go func() {
		for sig := range signals {
			_ = c.send(`{"signal":`+strconv.Itoa(int(sig.(syscall.Signal)))+`}`, nil) // a broken link fails receive
		}
	}()
	exit, err := c.receive()
	if err != nil {
		return failed, "the box failed while running the command; try it again: " + err.Error()
	}
	return parseExit(exit)
}

// parseExit reads {"status":N,...,"error":"TEXT"}. Go spells a JSON string as it does its own.
func parseExit(exit string) (status int, problem string) {
	rest, _ := strings.CutPrefix(exit, `{"status":`)
	status, err := strconv.Atoi(rest[:max(0, strings.IndexAny(rest, ",}"))])
	if _, quoted, found := strings.Cut(rest, `"error":`); found && err == nil {
		quoted, _ = strconv.QuotedPrefix(quoted)
		problem, err = strconv.Unquote(quoted)
	}
	if err != nil {
		return failed, "the box's answer cannot be read: " + exit
	}
	return status, problem
}
