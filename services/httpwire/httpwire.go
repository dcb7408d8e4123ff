// Package httpwire writes HTTP replies on the sockets between egressd and mcpd.
package httpwire

import (
	"bufio"
	"io"
	"net/http"
)

// WriteResponse writes a reply as HTTP/1.1. One of known length goes in as few writes as can hold it.
// One of unknown length is a stream, and nothing of it is held back while the rest is awaited.
func WriteResponse(w io.Writer, response *http.Response) error {
	buffered := bufio.NewWriter(w)
	response.ProtoMajor, response.ProtoMinor, response.Status, response.Close, response.TransferEncoding = 1, 1, "", false, nil
	if response.ContentLength < 0 {
		response.TransferEncoding, response.Body = []string{"chunked"}, flushFirst{response.Body, buffered}
	}
	if err := response.Write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

type flushFirst struct {
	io.ReadCloser
	written *bufio.Writer
}

func (f flushFirst) Read(buffer []byte) (int, error) {
	if err := f.written.Flush(); err != nil {
		return 0, err
	}
	return f.ReadCloser.Read(buffer)
}
