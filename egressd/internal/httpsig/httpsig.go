// Package httpsig signs requests as this agent: RFC 9421 message signatures in the Web Bot Auth profile.
package httpsig

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"boxwood/services/identity"
)

const lifetime = 5 * time.Minute

// Sign replaces any signature that r bears. directory, if not empty, is the URL that the key is published at.
func Sign(r *http.Request, key ed25519.PrivateKey, directory string, now time.Time) {
	components := []string{"@authority", "@method", "@path"}
	r.Header.Del("Signature-Agent")
	if directory != "" {
		r.Header.Set("Signature-Agent", strconv.Quote(directory))
		components = append(components, "signature-agent")
	}
	nonce := make([]byte, 64)
	_, _ = rand.Read(nonce) // never fails
	parameters := fmt.Sprintf(`;created=%d;keyid=%q;alg="ed25519";expires=%d;nonce=%q;tag="web-bot-auth"`,
		now.Unix(), identity.KeyID(key), now.Add(lifetime).Unix(), base64.StdEncoding.EncodeToString(nonce))
	sign(r, key, "sig1", components, parameters)
}

func sign(r *http.Request, key ed25519.PrivateKey, label string, components []string, parameters string) {
	var base strings.Builder
	for _, name := range components {
		fmt.Fprintf(&base, "%q: %s\n", name, component(r, name))
	}
	input := `("` + strings.Join(components, `" "`) + `")` + parameters
	base.WriteString(`"@signature-params": ` + input)
	signature := ed25519.Sign(key, []byte(base.String()))
	r.Header.Set("Signature-Input", label+"="+input)
	r.Header.Set("Signature", label+"=:"+base64.StdEncoding.EncodeToString(signature)+":")
}

func component(r *http.Request, name string) string {
	switch name {
	case "@authority":
		return r.Host
	case "@method":
		return r.Method
	case "@path":
		return r.URL.EscapedPath()
	}
	return strings.Join(r.Header.Values(name), ", ")
}
