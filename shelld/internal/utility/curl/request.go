package curl

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"path"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// A payload is what the options ask to send.
type payload struct {
	method, kind string // both empty if there is none
	data         []byte
}

func (c *client) file(name string) []byte {
	data, err := c.ReadAll(name)
	if err != nil {
		c.Warnf("(26) Failed to open/read local data from %s: %v", name, err)
		c.Exit(26)
	}
	return data
}

// fileOr returns text, or the content of the file that it names after an @.
func (c *client) fileOr(text string) string {
	if name, ok := strings.CutPrefix(text, "@"); ok {
		return string(c.file(name))
	}
	return text
}

func (c *client) payload() payload {
	if c.options.Has("T") {
		return payload{method: http.MethodPut, data: c.file(c.options.Value("T", ""))}
	}
	if c.options.Has("F", "form-string") {
		return c.form()
	}
	var p payload
	for _, o := range c.options {
		part, joint := o.Value, "&"
		switch o.Name {
		case "d":
			if part = c.fileOr(part); part != o.Value {
				part = strings.NewReplacer("\r", "", "\n", "").Replace(part)
			}
		case "json":
			part, joint, p.kind = c.fileOr(part), "", "application/json"
		case "data-binary":
			part = c.fileOr(part)
		case "data-urlencode":
			part = c.encode(part)
		case "data-raw":
		default:
			continue
		}
		if len(p.data) > 0 {
			part = joint + part
		}
		p = payload{http.MethodPost, cmp.Or(p.kind, "application/x-www-form-urlencoded"), append(p.data, part...)}
		c.Hold(len(p.data), "the request")
	}
	return p
}

func (c *client) encode(text string) string {
	name, content, found := strings.Cut(text, "=")
	if !found {
		name, content = "", text
		if before, file, ok := strings.Cut(text, "@"); ok {
			name, content = before, string(c.file(file))
		}
	}
	return strings.TrimPrefix(name+"="+url.QueryEscape(content), "=")
}

func (c *client) form() payload {
	var body bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&body)
	for _, o := range c.options {
		if o.Name != "F" && o.Name != "form-string" {
			continue
		}
		name, value, ok := strings.Cut(o.Value, "=")
		if !ok {
			c.Usagef("option -F: is badly used here")
		}
		kind, fileName := "", ""
		if o.Name == "F" {
			value, kind, fileName = c.formPart(value)
		}
		quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace
		disposition := `form-data; name="` + quote(name) + `"`
		if fileName != "" {
			disposition += `; filename="` + quote(fileName) + `"`
		}
		header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
		if kind != "" {
			header.Set("Content-Type", quote(kind))
		}
		part, _ := form.CreatePart(header)
		_, _ = io.WriteString(part, value)
		c.Hold(body.Len(), "the request")
	}
	_ = form.Close()
	return payload{http.MethodPost, form.FormDataContentType(), body.Bytes()}
}

func (c *client) formPart(text string) (value, kind, fileName string) {
	value, attributes, _ := strings.Cut(text, ";")
	if value = strings.Trim(value, `"`); strings.HasPrefix(value, "@") {
		fileName = gnu.Base(value[1:])
		kind = cmp.Or(map[string]string{
			".txt": "text/plain", ".html": "text/html", ".xml": "application/xml", ".pdf": "application/pdf",
			".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".svg": "image/svg+xml",
		}[path.Ext(fileName)], "application/octet-stream")
	}
	for attribute := range strings.SplitSeq(attributes, ";") {
		switch key, setting, _ := strings.Cut(strings.TrimSpace(attribute), "="); key {
		case "type":
			kind = setting
		case "filename":
			fileName = strings.Trim(setting, `"`)
		}
	}
	if strings.IndexAny(value, "@<") == 0 {
		value = string(c.file(value[1:]))
	}
	return value, kind, fileName
}

// newRequest builds a request. Credentials go only to the origin that was typed.
func (c *client) newRequest(ctx context.Context, method string, target *url.URL, body payload, sameOrigin bool) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body.data))
	if err != nil {
		return nil, faultf(3, "%s", err.Error())
	}
	header := request.Header
	set := func(name, prefix, value string) {
		if value != "" {
			header.Set(name, prefix+value)
		}
	}
	header.Set("User-Agent", c.options.Value("A", "curl/8.0.0"))
	header.Set("Accept", "*/*")
	set("Content-Type", "", body.kind)
	set("Referer", "", c.options.Value("e", ""))
	set("Range", "bytes=", c.options.Value("r", ""))
	set("Cookie", "", c.cookies())
	set("Authorization", "Bearer ", c.options.Value("oauth2-bearer", ""))
	password, _ := target.User.Password()
	if user := c.options.Value("u", strings.TrimSuffix(target.User.Username()+":"+password, ":")); user != "" {
		if !strings.Contains(user, ":") {
			user += ":"
		}
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user)))
	}
	if c.options.Has("json") {
		header.Set("Accept", "application/json")
	}
	if c.options.Has("compressed") {
		header.Set("Accept-Encoding", "gzip")
	}
	c.customize(header)
	if sameOrigin {
		request.Host = cmp.Or(header.Get("Host"), request.Host)
	} else {
		header.Del("Authorization")
		header.Del("Cookie")
	}
	return request, nil
}

func (c *client) cookies() string {
	for _, cookie := range c.options.Values("b") {
		if !strings.Contains(cookie, "=") {
			c.Usagef("option -b: cookie files are not supported; give NAME=VALUE")
		}
	}
	return strings.Join(c.options.Values("b"), ";")
}

func (c *client) customize(header http.Header) {
	custom := http.Header{}
	for _, line := range c.headers {
		name, value, ok := strings.Cut(line, ":")
		if value = strings.TrimSpace(value); value != "" || !ok && strings.HasSuffix(name, ";") {
			custom.Add(strings.TrimSuffix(name, ";"), value)
		} else if ok {
			custom[http.CanonicalHeaderKey(name)] = nil // which net/http does not send
		}
	}
	maps.Copy(header, custom)
}
