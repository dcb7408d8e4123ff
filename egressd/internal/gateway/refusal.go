package gateway

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"boxwood/services/vocabulary"
)

const refusedHeader = "X-Strands-Box-Egress"

// The gateway's own rules, as the records name them.
const (
	addressFloor = "enforcement:address-floor"
	secretFloor  = "enforcement:secret"
	requestFloor = "enforcement:request"
)

// refusal is the gateway saying no. Any other error is the network failing.
type refusal struct {
	text       string
	retryAfter int64
}

func (r refusal) Error() string { return r.text }

func denial(act *vocabulary.Act, verdict vocabulary.Verdict) error {
	return refusal{vocabulary.Denial(act, verdict), verdict.RetryAfter}
}

// refuse records an act that no rule could permit.
func (g *Gateway) refuse(ctx context.Context, act vocabulary.Act, floor, why string) error {
	act.Floor, act.FloorWhy = floor, why
	g.mediator.AskAgain(ctx, []vocabulary.Act{act}, nil)
	return denial(&act, vocabulary.Verdict{Cause: vocabulary.Enforcement, Rules: []string{floor}, Description: why})
}

// unrecorded is the refusal of a result whose outcome the history may lack.
func unrecorded(err error) error {
	return errors.New("the result is withheld, because its outcome could not be recorded: " + err.Error())
}

// replyTo words an error: 403 for a refusal, 502 for the rest.
func replyTo(err error) *http.Response {
	text := err.Error() + "\n"
	reply := &http.Response{
		ProtoMajor: 1, ProtoMinor: 1, StatusCode: http.StatusBadGateway,
		Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "X-Content-Type-Options": {"nosniff"}},
		Body:   io.NopCloser(strings.NewReader(text)), ContentLength: int64(len(text)),
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		reply.StatusCode = http.StatusForbidden
		reply.Header.Set(refusedHeader, "refused")
		if refused.retryAfter > 0 {
			reply.Header.Set("Retry-After", strconv.FormatInt(refused.retryAfter, 10))
		}
	}
	return reply
}

func fail(w http.ResponseWriter, err error) {
	reply := replyTo(err)
	if reply.StatusCode == http.StatusBadGateway {
		reply.Header.Set("Connection", "close") // the next connection looks the name up afresh
	}
	deliver(w, reply)
}

// failConnect answers a CONNECT. Clients show its status line and drop its body, so the reason is in both.
func failConnect(conn io.Writer, err error) {
	reply := replyTo(err)
	reason := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return ' '
		}
		return r
	}, err.Error())
	reply.Status, reply.Close = http.StatusText(reply.StatusCode)+": "+reason[:min(len(reason), 400)], true
	_ = reply.Write(conn) // the client may be gone
}
