package httpwire

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestNothingOfAReplyIsLeftForTheNext(t *testing.T) {
	for _, method := range []string{http.MethodPost, http.MethodHead} {
		for _, status := range []int{http.StatusOK, http.StatusAccepted, http.StatusNoContent, http.StatusNotModified} {
			for _, length := range []int64{-1, 4} {
				var socket bytes.Buffer
				w, request := NewWriter(&socket), &http.Request{Method: method}
				sent := &http.Response{StatusCode: status, ContentLength: length, Body: io.NopCloser(strings.NewReader("body")), Request: request}
				if err := w.Response(sent); err != nil || w.Flush() != nil {
					t.Fatal(err)
				}
				reader := bufio.NewReader(&socket)
				got, err := http.ReadResponse(reader, request)
				if err != nil {
					t.Fatal(err)
				}
				_, _ = io.Copy(io.Discard, got.Body)
				if left, _ := io.ReadAll(reader); len(left) > 0 {
					t.Errorf("%s, %d, length %d leaves %q", method, status, length, left)
				}
			}
		}
	}
}
