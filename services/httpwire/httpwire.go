// Package httpwire writes HTTP replies on the sockets between egressd and mcpd.
package httpwire

import (
	"bufio"
	"io"
	"net/http"
)

// Ready follows mcpd's reply on the front of a bus.RemoteLine that can carry another exchange.
const Ready = '\n'

// Writer is one socket's.
type Writer struct{ *bufio.Writer }

// NewWriter writes to a socket.
func NewWriter(socket io.Writer) Writer { return Writer{bufio.NewWriterSize(socket, 32<<10)} }

// Response writes a reply as HTTP/1.1, whose end waits for Flush. One of known length goes in as few writes as
// can hold it. One of unknown length is a stream, and nothing of it is held back while the rest is awaited.
func (w Writer) Response(response *http.Response) error {
	response.ProtoMajor, response.ProtoMinor, response.Status, response.Close, response.TransferEncoding = 1, 1, "", false, nil
	if response.StatusCode == http.StatusNoContent || response.StatusCode == http.StatusNotModified {
		if response.Body != nil {
			response.Body.Close()
		}
		response.Body, response.ContentLength = nil, 0 // the reader takes no body, so one would pass for the next reply
	}
	if response.ContentLength < 0 {
		response.TransferEncoding, response.Body = []string{"chunked"}, flushFirst{response.Body, w}
	}
	return response.Write(w.Writer)
}

type flushFirst struct {
	io.ReadCloser
	written Writer
}

func (f flushFirst) Read(buffer []byte) (int, error) {
	if err := f.written.Flush(); err != nil {
		return 0, err
	}
	return f.ReadCloser.Read(buffer)
}
