// Package receiver takes the agent's own OTLP telemetry over HTTP, and marks it so that it cannot pass as
// the box's. What the agent may cost here is bounded in size, rate and concurrency.
package receiver

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log"
	"mime"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"

	"boxwood/historyd/internal/records"
)

const (
	maxBody        = 4 << 20
	maxConnections = 64
	// The agent's share of the targets is burstBytes at once, and bytesPerSecond from then on.
	burstBytes     = 64 << 20
	bytesPerSecond = 16 << 10
)

const (
	jsonType  = "application/json"
	protoType = "application/x-protobuf"
)

type receiver struct {
	relay    func(records.Signal, []byte)
	box, run string
	turn     chan struct{} // one request is parsed at a time
	share    *rate.Limiter
}

// Serve answers on a listener, if there is one. relay gets each request as OTLP JSON, and may keep it.
func Serve(file *os.File, relay func(records.Signal, []byte), box, run string) {
	if file == nil {
		return
	}
	listener, err := net.FileListener(file)
	if err == nil {
		server := http.Server{
			Handler: Handler(relay, box, run), ReadTimeout: 30 * time.Second, MaxHeaderBytes: 64 << 10,
			ErrorLog: log.New(io.Discard, "", 0), // the agent's mistakes are not for the operator's terminal
		}
		err = server.Serve(netutil.LimitListener(listener, maxConnections))
	}
	log.Printf("historyd: the agent's telemetry is not received: %v", err)
}

// Handler serves /v1/logs, /v1/traces and /v1/metrics.
func Handler(relay func(records.Signal, []byte), box, run string) http.Handler {
	r := &receiver{relay, box, run, make(chan struct{}, 1), rate.NewLimiter(bytesPerSecond, burstBytes)}
	mux := http.NewServeMux()
	for _, signal := range []records.Signal{records.Logs, records.Traces, records.Metrics} {
		mux.HandleFunc("POST /v1/"+string(signal), func(w http.ResponseWriter, request *http.Request) {
			if status, err := r.receive(signal, w, request); err != nil {
				http.Error(w, err.Error(), status)
			}
		})
	}
	return mux
}

func (r *receiver) receive(signal records.Signal, w http.ResponseWriter, request *http.Request) (status int, err error) {
	kind, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type")) // a malformed type is neither of the two
	if kind != jsonType && kind != protoType {
		return http.StatusUnsupportedMediaType, fmt.Errorf("send %s or %s", protoType, jsonType)
	}
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-request.Context().Done():
		return http.StatusServiceUnavailable, request.Context().Err()
	}
	body, err := readBody(w, request)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, fmt.Errorf("a request may have at most %d MiB; send smaller batches", maxBody>>20)
	}
	if err != nil {
		return http.StatusBadRequest, err
	}
	if !r.share.AllowN(time.Now(), len(body)) {
		w.Header().Set("Retry-After", "60")
		return http.StatusTooManyRequests, errors.New("the box's allowance for the agent's telemetry is used up; send less")
	}
	marked, err := mark(signal, body, kind == jsonType, r.box, r.run)
	if err != nil {
		return http.StatusBadRequest, fmt.Errorf("not an OTLP request that the box takes: %w", err)
	}
	if marked != nil {
		// It is charged by the size that is stored, which a terse encoding makes many times what was sent.
		r.share.ReserveN(time.Now(), max(0, len(marked)-len(body)))
		r.relay(signal, marked)
	}
	w.Header().Set("Content-Type", kind)
	if kind == jsonType {
		_, _ = io.WriteString(w, "{}") // the empty response; in protobuf it has no bytes
	}
	return http.StatusOK, nil
}

func readBody(w http.ResponseWriter, request *http.Request) (body []byte, err error) {
	reader := http.MaxBytesReader(w, request.Body, maxBody)
	if strings.EqualFold(request.Header.Get("Content-Encoding"), "gzip") {
		if reader, err = gzip.NewReader(reader); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(http.MaxBytesReader(w, reader, maxBody))
}
