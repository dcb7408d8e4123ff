package session

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"boxwood/pyd/internal/wire"
	"boxwood/services/call"
	"boxwood/services/link"
)

// progress is a message from the shell: the command has started, or has ended.
type progress struct {
	Started bool `json:"started"`
	call.Exit
}

// subprocess runs a program in the box's shell, for as long as the channel stays open. It replies once the
// program has started or failed to, and again with its status, negative for a signal.
func (s *Server) subprocess(conn *link.Conn, streams inherited, message *wire.Message, files []*os.File) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var shell *link.Conn
	given, relays, err := relaySockets(files)
	var news progress
	finish := sync.OnceFunc(func() { relays.finish(ctx, news.Signal != 0, nil) })
	defer finish()
	if err == nil {
		shell, err = s.startInShell(streams, message, given)
	}
	link.CloseAll(files)
	if err != nil {
		_ = reply{err: err}.send(conn) // the channel closes either way
		return
	}
	defer shell.Close()
	go func() {
		defer cancel()
		defer shell.Close()
		relaySignals(conn, shell)
	}()

	news = hear(shell)
	if !news.Started && news.Error != "" {
		_ = wire.Send(conn, news.refusal())
		return
	}
	if (reply{}).send(conn) != nil {
		return
	}
	if news.Started {
		news = hear(shell)
	}
	if news.Signal != 0 {
		news.Status = -news.Signal
	}
	finish()
	_ = wire.Send(conn, wire.Ints(news.Status))
}

func (s *Server) startInShell(streams inherited, message *wire.Message, files []*os.File) (*link.Conn, error) {
	request, err := parseRequest(message)
	if err != nil {
		return nil, err
	}
	if len(request.Numbers) != len(files) {
		return nil, syscall.EINVAL
	}
	if request.Names, err = streams.name(files, request.Names); err != nil {
		return nil, err
	}
	shell, err := s.Shell()
	if err != nil {
		return nil, err
	}
	if err := shell.Send(request, files...); err != nil {
		shell.Close()
		return nil, err
	}
	return shell, nil
}

func parseRequest(message *wire.Message) (*call.Request, error) {
	request := &call.Request{Dir: call.Word(message.Text()), Umask: message.Int(), Announce: true}
	for field := range strings.FieldsSeq(message.Text()) {
		number, err := strconv.Atoi(field)
		if err != nil || number < 0 {
			return nil, syscall.EINVAL
		}
		request.Numbers, request.Names = append(request.Numbers, number), append(request.Names, message.Text())
	}
	count, words := message.Int(), message.Rest()
	if message.Err != nil || count < 1 || count > len(words) {
		return nil, syscall.EINVAL
	}
	request.Argv, request.Env = words[:count], words[count:]
	return request, nil
}

func hear(shell *link.Conn) progress {
	var news progress
	files, err := shell.Receive(&news)
	link.CloseAll(files)
	if err != nil {
		return progress{Exit: call.Exit{Status: call.Failed, Error: fmt.Sprintf("the box's shell failed; try the command again (%v)", err)}}
	}
	return news
}

// refusal is the error that exec would have given.
func (p progress) refusal() []string {
	switch p.Status {
	case call.NotFound:
		return []string{strconv.Itoa(int(syscall.ENOENT)), ""}
	case call.Refused:
		return []string{strconv.Itoa(int(syscall.EACCES)), p.Error}
	}
	return []string{strconv.Itoa(int(syscall.EIO)), p.Error}
}

func relaySignals(from, shell *link.Conn) {
	for {
		message, files, err := wire.Receive(from)
		link.CloseAll(files)
		if err != nil || message.Text() != "signal" || shell.Send(call.Signal{Signal: syscall.Signal(message.Int())}) != nil {
			return
		}
	}
}
