package start_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/cgi"
	"testing"

	"boxwood/integration/boxtest"
)

// registries serves one package, greet, to npm, Go and pip.
func registries(t *testing.T) http.Handler {
	const wheel = "greet-1.0-py3-none-any.whl"
	files := map[string][]byte{
		"/npm/greet/-/greet-1.0.0.tgz": tarball(t, map[string]string{
			"package/package.json": `{"name":"greet","version":"1.0.0"}`, "package/index.js": `module.exports = "hello from npm"`,
		}),
		"/go/example.com/greet/@v/v1.0.0.info": []byte(`{"Version":"v1.0.0"}`),
		"/go/example.com/greet/@v/v1.0.0.mod":  []byte("module example.com/greet\n"),
		"/go/example.com/greet/@v/v1.0.0.zip": archive(t, map[string]string{
			"example.com/greet@v1.0.0/go.mod": "module example.com/greet\n", "example.com/greet@v1.0.0/greet.go": "package greet\nconst Text = \"hello from go\"\n",
		}),
		"/simple/greet/": fmt.Appendf(nil, `<!DOCTYPE html><a href="/files/%s">%[1]s</a>`, wheel),
		"/files/" + wheel: archive(t, map[string]string{
			"greet.py":                     "TEXT: str = 'hello from pip'\n",
			"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
			"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"greet-1.0.dist-info/RECORD":   "",
		}),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("the registry got a %s", r.Method)
		}
		if files[r.URL.Path] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(files[r.URL.Path])
	})
}

func tarball(t *testing.T, files map[string]string) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	writer := tar.NewWriter(compressed)
	for name, text := range files {
		boxtest.Must(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}))
		_, err := writer.Write([]byte(text))
		boxtest.Must(t, err)
	}
	boxtest.Must(t, writer.Close())
	boxtest.Must(t, compressed.Close())
	return out.Bytes()
}

func archive(t *testing.T, files map[string]string) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for name, text := range files {
		file, err := writer.Create(name)
		boxtest.Must(t, err)
		_, err = file.Write([]byte(text))
		boxtest.Must(t, err)
	}
	boxtest.Must(t, writer.Close())
	return out.Bytes()
}

// gitServer serves the bare repositories in a folder.
func gitServer(t *testing.T, dir string) http.Handler {
	return &cgi.Handler{
		Path: boxtest.Program(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada"},
	}
}

func withLogin(user, password string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if u, p, _ := r.BasicAuth(); u != user || p != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
