package curl

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"boxwood/shelld/internal/utility/gnu"
)

// writeOut prints the format of -w.
func (t *transfer) writeOut(failure error) {
	response := cmp.Or(t.response, &http.Response{Request: &http.Request{}})
	for format := t.fileOr(t.options.Value("w", "")); format != ""; {
		word, rest, closed := strings.Cut(format, "}")
		b, size := gnu.Unescape(format[1:])
		switch {
		case closed && strings.HasPrefix(word, "%{"):
			t.Out.Text(t.variable(word[2:], response, failure))
		case closed && strings.HasPrefix(word, "%header{"):
			t.Out.Text(response.Header.Get(word[len("%header{"):]))
		case format[0] == '\\' && size == 1:
			t.Out.Byte(b)
			rest = format[2:]
		default:
			t.Out.Byte(format[0])
			if rest = format[1:]; strings.HasPrefix(format, "%%") {
				rest = format[2:]
			}
		}
		format = rest
	}
}

func (t *transfer) variable(name string, response *http.Response, failure error) string {
	switch name {
	case "http_code", "response_code":
		return gnu.Sprintf("%03d", response.StatusCode)
	case "http_version":
		return strings.TrimSuffix(strings.TrimPrefix(response.Proto, "HTTP/"), ".0")
	case "content_type":
		return response.Header.Get("Content-Type")
	case "method":
		return response.Request.Method
	case "url":
		return t.address
	case "url_effective":
		return cmp.Or(t.target, &url.URL{}).String()
	case "redirect_url":
		next, _ := response.Location()
		return cmp.Or(next, &url.URL{}).String()
	case "time_total":
		return gnu.Sprintf("%.6f", time.Since(t.started).Seconds())
	case "time_starttransfer":
		return gnu.Sprintf("%.6f", t.answered.Seconds())
	case "errormsg":
		if failure == nil {
			return ""
		}
		return failure.Error()
	}
	number, ok := map[string]any{
		"size_download": t.received, "size_header": t.heads.Len(), "size_upload": len(t.body.data), "num_redirects": t.redirects,
		"exitcode": t.Status, "speed_download": int64(float64(t.received) / time.Since(t.started).Seconds()),
	}[name]
	if !ok {
		t.Warnf("unknown --write-out variable: '%s'", name)
		return ""
	}
	return gnu.Sprintf("%d", number)
}
