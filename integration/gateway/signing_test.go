package gateway_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func TestAServiceCanVerifyTheAgent(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var directory struct{ Keys []struct{ Kid, X, D string } }
	boxtest.Must(t, json.Unmarshal([]byte(b.CLI("identity").Want(0).Stdout), &directory))
	if len(directory.Keys) != 1 || directory.Keys[0].D != "" {
		t.Fatalf("the directory is %+v", directory)
	}
	public, _ := base64.RawURLEncoding.DecodeString(directory.Keys[0].X)

	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		input := strings.TrimPrefix(r.Header.Get("Signature-Input"), "sig1=")
		base := fmt.Sprintf("\"@authority\": %s\n\"@method\": %s\n\"@path\": %s\n\"signature-agent\": %s\n\"@signature-params\": %s",
			r.Host, r.Method, r.URL.EscapedPath(), r.Header.Get("Signature-Agent"), input)
		signature, _ := base64.StdEncoding.DecodeString(strings.Trim(strings.TrimPrefix(r.Header.Get("Signature"), "sig1="), ":"))
		fmt.Fprintf(w, "verified=%v %s %s", ed25519.Verify(public, []byte(base), signature), r.Header["Signature-Agent"], input)
	}))
	c := start(t, b, "[egress.web]\ndestinations = ['"+origin.Host+"/signed']\nsign = true\nsignature_agent = 'https://agent.example'")

	c.get(origin.URL+"/signed/a%2fb", `Signature-Agent: "https://forged.example"`, "Signature: x").
		want(200, `verified=true ["https://agent.example"] ("@authority"`, `keyid="`+directory.Keys[0].Kid+`"`, `tag="web-bot-auth"`, ";expires=")
	c.get(origin.URL+"/other").want(200, "verified=false []")
}
