// Package curl is curl for HTTP and HTTPS, through the gateway.
package curl

import (
	"cmp"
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

	"boxwood/shelld/internal/utility/gnu"
)

const specification = "s|silent S|show-error no-progress-meter L|location max-redirs: o|output: O|remote-name output-dir: create-dirs " +
	"X|request: H|header: d|data|data-ascii: data-raw: data-binary: data-urlencode: json: F|form: form-string: G|get T|upload-file: " +
	"I|head i|include D|dump-header: f|fail fail-with-body u|user: oauth2-bearer: A|user-agent: e|referer: b|cookie: r|range: " +
	"m|max-time: connect-timeout: retry: retry-delay: retry-connrefused retry-all-errors w|write-out: v|verbose k|insecure " +
	"compressed url: path-as-is N|no-buffer g|globoff progress-bar q|disable proto: tlsv1.2 http1.1 4|ipv4 V"

// A fault is a failure with curl's number for it, which is the exit status.
type fault struct {
	code int
	text string
}

func (f *fault) Error() string { return f.text }

func faultf(code int, format string, args ...any) error {
	return &fault{code, gnu.Sprintf(format, args...)}
}

type client struct {
	*gnu.Program
	options   gnu.Options
	transport *http.Transport
	body      payload
	headers   []string
}

// Curl is curl.
func Curl(p *gnu.Program) {
	p.Trouble = 2
	args := slices.Clone(p.Args[1:])
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && strings.Trim(arg, "-#fsSLO") == "" && arg != "-" && arg != "--" {
			args[i] = strings.ReplaceAll(arg, "#", "N") // there is no progress bar to choose
		}
	}
	options, urls := p.ParseArgs(specification, args)
	if options.Has("V") {
		p.Describe("--version", nil)
	}
	if urls = append(options.Values("url"), urls...); len(urls) == 0 {
		p.Usagef("no URL specified")
	}
	c := &client{Program: p, options: options}
	c.body, c.transport = c.payload(), c.newTransport()
	defer c.transport.CloseIdleConnections()
	for _, text := range options.Values("H") {
		c.headers = slices.AppendSeq(c.headers, strings.Lines(c.fileOr(text)))
	}
	outputs := slices.DeleteFunc(slices.Clone(options), func(o gnu.Option) bool { return o.Name != "o" && o.Name != "O" })
	for i, address := range urls {
		t := &transfer{client: c, address: address}
		if i < len(outputs) {
			t.output = outputs[i]
		}
		t.finish(t.retrying())
	}
}

func (c *client) newTransport() *http.Transport {
	transport := c.Transport().Clone()
	transport.TLSClientConfig = cmp.Or(transport.TLSClientConfig, &tls.Config{})
	// Whatever -k says, the gateway verifies the servers beyond it.
	transport.TLSClientConfig.InsecureSkipVerify = c.options.Has("k")
	transport.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
		if response.StatusCode == http.StatusOK {
			return nil
		}
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 4096))
		return faultf(56, "CONNECT tunnel failed, response %d: %s", response.StatusCode, strings.TrimSpace(string(reason)))
	}
	if c.options.Has("http1.1") {
		transport.Protocols, transport.TLSNextProto, transport.TLSClientConfig.NextProtos = &http.Protocols{}, nil, nil
		transport.Protocols.SetHTTP1(true)
	}
	if limit := c.Duration(c.options.Value("connect-timeout", "0")); limit > 0 {
		dial := transport.DialContext
		if dial == nil {
			dial = (&net.Dialer{}).DialContext
		}
		transport.TLSHandshakeTimeout = limit
		transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			return dial(ctx, network, address)
		}
	}
	return transport
}

func (t *transfer) retrying() error {
	pause := time.Second
	for left := t.Count(t.options.Value("retry", "0"), 0, "number of retries"); ; left-- {
		t.mayRetry = left > 0
		err := t.attempt()
		problem, _ := errors.AsType[*fault](err)
		transient := errors.Is(err, errTransient) || problem != nil && t.received == 0 &&
			(problem.code == 28 || problem.code == 7 && t.options.Has("retry-connrefused") || t.options.Has("retry-all-errors"))
		if !transient || left == 0 {
			return err
		}
		t.Sleep(cmp.Or(t.Duration(t.options.Value("retry-delay", "0")), pause))
		pause = min(2*pause, 10*time.Minute)
	}
}

// finish reports how a transfer ended. -s hides curl's own messages, but not the policy's.
func (t *transfer) finish(err error) {
	t.CheckAlive()
	t.Status = 0
	if problem, ok := errors.AsType[*fault](err); ok {
		if t.Status = problem.code; !t.options.Has("s") || t.options.Has("S") || t.refused || problem.code == 56 {
			t.Warnf("(%d) %s", problem.code, problem.text)
		}
	}
	t.writeOut(err)
}
