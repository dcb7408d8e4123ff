package gateway_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"boxwood/integration/boxtest"
)

func TestTheBoxCannotChangeWhatASecretCommandRuns(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var seen journal
	origin := b.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen.add(r.Header.Get("Authorization")) }))
	b.Write(filepath.Join(b.Home, "get-token.sh"), "issue\n")
	for _, folder := range []string{"project/.venv/bin", "early", "bin"} {
		boxtest.Must(t, os.MkdirAll(filepath.Join(b.Home, folder), 0o755))
	}
	boxtest.WriteProgram(t, filepath.Join(b.Home, "bin", "issue"), []byte("#!/bin/sh\necho genuine$PYTHONPATH\n"))
	b.Env = append(b.Env, "PYTHONPATH="+b.Workspace, "PATH="+b.Workspace+"/.venv/bin:project/.venv/bin:"+b.Home+"/early:"+b.Home+"/bin:/usr/bin:/bin")
	b.Configure("command = ['bash']\n[egress.api]\ndestinations = ['" + origin.Host + "']\nsecret = { command = ['sh', 'get-token.sh'], inject = 'always' }")

	b.Sh(`for file in .venv/bin/issue ~/early/issue ~/bin/issue ~/get-token.sh ~/other.sh; do
		printf '#!/bin/sh\necho planted\n' >$file; chmod +x $file
	done; curl -sS `+origin.URL).Want(0, "enforcement:reach-floor")
	seen.want(t, "Bearer genuine")
	if !b.Exists(".venv/bin/issue") || !b.Exists(filepath.Join(b.Home, "other.sh")) {
		t.Error("the box could not write the other files either, so nothing was shown")
	}
}
