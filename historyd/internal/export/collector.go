package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"boxwood/bus"
	"boxwood/historyd/internal/records"
	"boxwood/services/chain"
	"boxwood/services/history"
)

const requestTimeout = 10 * time.Second

// errRejected is a collector's word that a request is bad in itself. Sent again, it would block the rest.
var errRejected = errors.New("the collector rejected the request")

// collector posts requests by OTLP/HTTP. After a failure it may get some of them twice, with the same IDs.
type collector struct {
	*marker
	base    *url.URL
	headers map[string]string
	client  http.Client
	// accepted are the signals that the collector has taken in this run; absent says that it lacks another's path.
	accepted map[records.Signal]bool
	absent   error
}

func openCollector(store *history.Store, declaration bus.Target) (*collector, error) {
	base, err := url.Parse(declaration.URL)
	if err != nil {
		return nil, err
	}
	for _, signal := range []records.Signal{records.Logs, records.Traces, records.Metrics} {
		base.Path = strings.TrimSuffix(base.Path, "/v1/"+string(signal))
	}
	c := &collector{base: base, headers: declaration.Headers, accepted: map[records.Signal]bool{}, client: http.Client{
		Timeout: requestTimeout,
		// A redirect would take the credential to a place that the operator did not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	c.marker, err = openMarker(store, history.TargetSealName(declaration.Name+" "+declaration.URL), func(*chain.Seal) error { return nil })
	return c, err
}

func (c *collector) begin() error { return nil }

func (c *collector) write(ctx context.Context, signal records.Signal, text []byte) error {
	payload, err := records.Parse(signal, text, true)
	if err != nil {
		return errors.Join(errRejected, err)
	}
	body, err := payload.Proto()
	if err != nil {
		return errors.Join(errRejected, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base.JoinPath("v1", string(signal)).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	response, err := c.client.Do(request)
	if ctx.Err() != nil && err != nil {
		return fmt.Errorf("%s did not answer within %v of the box's end", c.base.Host, lastCall)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// The body is not shown, since a collector may echo the credential.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status stands without it
	switch status := response.StatusCode; {
	case status/100 == 2:
		c.accepted[signal] = true
		if rejectsSome(answer) {
			return errRejected
		}
		return nil
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge:
		return errRejected
	}
	err = fmt.Errorf("%s answered %d %s", c.base.Host, response.StatusCode, http.StatusText(response.StatusCode))
	if response.StatusCode == http.StatusNotFound && !c.accepted[signal] {
		c.absent = err
		return nil
	}
	return err
}

// rejectsSome reads partial_success.rejected_*, which is field 1 of field 1 for every signal.
// OpenTelemetry's own types for the answers would bring gRPC with them.
func rejectsSome(answer []byte) bool {
	partial, _ := protowire.ConsumeBytes(firstField(answer, protowire.BytesType))
	rejected, _ := protowire.ConsumeVarint(firstField(partial, protowire.VarintType))
	return rejected > 0
}

// firstField returns a message from the value of its field 1 on, or nil.
func firstField(message []byte, kind protowire.Type) []byte {
	for {
		number, found, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil
		}
		if number == 1 && found == kind {
			return message[protowire.SizeTag(1):]
		}
		message = message[size:]
	}
}

// commit lets a collector lack the path of one signal, as one for traces alone does, but not of all.
func (c *collector) commit(reached progress, _ bool) error {
	if c.absent != nil && len(c.accepted) == 0 {
		return c.absent
	}
	return c.save(c.seal, reached)
}
