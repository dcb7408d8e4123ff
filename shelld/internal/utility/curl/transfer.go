package curl

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

// refusedHeader marks a reply in which the gateway gives a denial.
const refusedHeader = "X-Strands-Box-Egress"

var errTransient = errors.New("the server may answer later")

// A transfer is one URL, with its redirects.
type transfer struct {
	*client
	address  string
	output   gnu.Option // -o, -O or nothing
	mayRetry bool

	target    *url.URL
	response  *http.Response
	heads     bytes.Buffer // of every response
	redirects int
	received  int64
	started   time.Time
	answered  time.Duration
	refused   bool // the policy said no, and the message has its words
}

func (t *transfer) attempt() error {
	t.response, t.redirects, t.received, t.started = nil, 0, 0, time.Now()
	t.heads.Reset()
	ctx := t.Context
	if limit := t.Duration(t.options.Value("m", "0")); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	method, body, err := t.prepare()
	if err != nil {
		return err
	}
	for origin := *t.target; ; t.redirects++ {
		if err := t.exchange(ctx, cmp.Or(t.options.Value("X", ""), method), body, t.target.Scheme == origin.Scheme && t.target.Host == origin.Host); err != nil {
			return err
		}
		next, err := t.response.Location()
		if err != nil || t.response.StatusCode/100 != 3 || !t.options.Has("L") {
			defer func() { _ = t.response.Body.Close() }()
			return t.deliver()
		}
		_ = t.response.Body.Close()
		if limit := t.Count(t.options.Value("max-redirs", "50"), -1, "number of redirects"); t.redirects == limit {
			return faultf(47, "Maximum (%d) redirects followed", limit)
		}
		if code := t.response.StatusCode; code == http.StatusSeeOther && method != http.MethodHead || code < http.StatusSeeOther && method == http.MethodPost {
			method, body = http.MethodGet, payload{}
		}
		t.target = next
	}
}

func (t *transfer) prepare() (method string, body payload, err error) {
	address := t.address
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if t.target, err = url.Parse(address); err != nil || strings.Contains(address, " ") {
		return "", body, faultf(3, "URL using bad/illegal format or missing URL")
	}
	if body = t.body; t.options.Has("G") && body.method == http.MethodPost {
		t.target.RawQuery = strings.TrimPrefix(t.target.RawQuery+"&"+string(body.data), "&")
		body = payload{}
	}
	if !t.options.Has("path-as-is") {
		t.target = t.target.ResolveReference(t.target) // which takes . and .. out of the path
	}
	if t.target.Path == "" {
		t.target.Path = "/"
	}
	if name := t.options.Value("T", "-"); name != "-" && strings.HasSuffix(t.target.Path, "/") {
		t.target.Path += gnu.Base(name)
	}
	if t.options.Has("I") {
		return http.MethodHead, body, nil
	}
	return cmp.Or(body.method, http.MethodGet), body, nil
}

func (t *transfer) exchange(ctx context.Context, method string, body payload, sameOrigin bool) error {
	scheme := t.target.Scheme
	allowed := strings.Split(strings.TrimPrefix(t.options.Value("proto", "http,https"), "="), ",")
	if scheme != "http" && scheme != "https" || !slices.Contains(allowed, scheme) {
		return faultf(1, "Protocol %q not supported or disabled in libcurl", scheme)
	}
	request, err := t.newRequest(ctx, method, t.target, body, sameOrigin)
	if err != nil {
		return err
	}
	t.trace("> ", gnu.Sprintf("%s %s HTTP/1.1\r\nHost: %s", method, t.target.RequestURI(), request.Host), request.Header)
	response, err := t.transport.RoundTrip(request) //nolint:bodyclose // attempt closes it
	if err != nil {
		return t.classify(err)
	}
	t.response, t.answered = response, time.Since(t.started)
	status := response.Proto + " " + response.Status
	if response.ProtoMajor == 2 {
		status = gnu.Sprintf("HTTP/2 %d ", response.StatusCode)
	}
	t.heads.WriteString(t.trace("< ", status, response.Header))
	return nil
}

// trace returns the head of a message, and shows it if -v was given.
func (t *transfer) trace(arrow, first string, header http.Header) string {
	var head strings.Builder
	_ = header.Write(&head)
	text := first + "\r\n" + head.String() + "\r\n"
	if t.options.Has("v") {
		for line := range strings.Lines(text) {
			t.Notef("%s%s", arrow, line)
		}
	}
	return text
}

func (t *transfer) classify(err error) error {
	elapsed := time.Since(t.started).Milliseconds()
	if problem, ok := errors.AsType[*fault](err); ok {
		return problem
	}
	if problem, ok := errors.AsType[net.Error](err); ok && problem.Timeout() {
		return faultf(28, "Operation timed out after %d milliseconds with %d bytes received", elapsed, t.received)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return faultf(6, "Could not resolve host: %s", t.target.Hostname())
	}
	if problem, ok := errors.AsType[*net.OpError](err); ok && problem.Op == "dial" {
		port := cmp.Or(t.target.Port(), map[string]string{"http": "80", "https": "443"}[t.target.Scheme])
		return faultf(7, "Failed to connect to %s port %s after %d ms: Couldn't connect to server", t.target.Hostname(), port, elapsed)
	}
	if problem, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return faultf(60, "SSL certificate problem: %s", problem.Err.Error())
	}
	switch {
	case t.response != nil && errors.Is(err, io.ErrUnexpectedEOF):
		return faultf(18, "transfer closed with outstanding read data remaining")
	case errors.Is(err, io.EOF):
		return faultf(52, "Empty reply from server")
	}
	return faultf(56, "Failure when receiving data from the peer: %s", err.Error())
}

// deliver writes the final response where the options say.
func (t *transfer) deliver() (failure error) {
	code := t.response.StatusCode
	if t.mayRetry && slices.Contains([]int{408, 429, 500, 502, 503, 504}, code) {
		return errTransient
	}
	if t.options.Has("D") {
		if err := t.save(t.options.Value("D", ""), bytes.NewReader(t.heads.Bytes())); err != nil {
			return err
		}
	}
	if t.response.Header.Get(refusedHeader) != "" && (t.options.Has("f") || t.output.Name != "") { // the reason would go unseen
		reason, _ := io.ReadAll(io.LimitReader(t.response.Body, 4096))
		t.Warnf("%s", bytes.TrimSpace(reason))
		t.response.Body = struct {
			io.Reader
			io.Closer
		}{bytes.NewReader(reason), t.response.Body}
	}
	if code >= 400 && t.options.Has("f", "fail-with-body") {
		if failure = faultf(22, "The requested URL returned error: %d", code); t.options.Has("f") {
			return failure
		}
	}
	var content io.Reader = t.response.Body
	if t.options.Has("compressed") && !t.options.Has("I") && t.response.Header.Get("Content-Encoding") == "gzip" {
		var err error
		if content, err = gzip.NewReader(content); err != nil {
			return faultf(61, "Error while processing content unencoding: %s", err.Error())
		}
	}
	if t.received = 0; t.options.Has("i", "I") {
		content = io.MultiReader(bytes.NewReader(t.heads.Bytes()), content)
		t.received = -int64(t.heads.Len())
	}
	name, err := t.outputName()
	if err == nil {
		err = t.save(name, content)
	}
	return cmp.Or(err, failure)
}

func (t *transfer) outputName() (string, error) {
	name := t.output.Value
	if t.output.Name == "O" {
		typed, _, _ := strings.Cut(t.address, "?")
		if name = typed[strings.LastIndexByte(typed, '/')+1:]; name == "" {
			return "", faultf(23, "Remote file name has no length")
		}
	}
	if name == "" || name == "-" {
		return "-", nil
	}
	if t.options.Has("output-dir") {
		name = filegate.Join(t.options.Value("output-dir", ""), name)
	}
	if t.options.Has("create-dirs") {
		return name, t.writeFault(name, t.Files.MkdirAll(gnu.Dir(name), 0o750))
	}
	return name, nil
}

func (t *transfer) writeFault(name string, err error) error {
	if err == nil {
		return nil
	}
	t.refused = gnu.IsDenial(err)
	return faultf(23, "Failure writing output to %s: %v", name, err)
}

// save copies as the content arrives, so that a stream of events is seen at once.
func (t *transfer) save(name string, content io.Reader) error {
	t.Out.Flush()
	out := t.Stdout
	if name != "-" {
		var err error
		if out, err = t.Create(name); err != nil {
			return t.writeFault(name, err)
		}
		defer func() { _ = out.Close() }()
	}
	for block := make([]byte, 64<<10); ; {
		n, err := content.Read(block)
		if t.received += int64(n); n > 0 {
			if _, err := out.Write(block[:n]); err != nil {
				return t.writeFault(name, err)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return t.classify(err)
		}
	}
}
