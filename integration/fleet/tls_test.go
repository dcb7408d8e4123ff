package fleet_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"boxwood/integration/boxtest"
	"boxwood/integration/fleettest"
)

// authority writes ca.pem to a new folder, and a .pem and a .key that it has signed for a node and for a client.
func authority(t *testing.T) (dir string) {
	dir = boxtest.TempDir(t)
	var ca *x509.Certificate
	var signer ed25519.PrivateKey
	for _, name := range []string{"ca", "node", "client"} {
		public, private, err := ed25519.GenerateKey(rand.Reader)
		boxtest.Must(t, err)
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: name + " of " + filepath.Base(dir)}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
			NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: ca == nil, BasicConstraintsValid: true,
		}
		if ca == nil {
			ca, signer = template, private
		}
		certificate, err := x509.CreateCertificate(rand.Reader, template, ca, public, signer)
		boxtest.Must(t, err)
		key, err := x509.MarshalPKCS8PrivateKey(private)
		boxtest.Must(t, err)
		for extension, block := range map[string]*pem.Block{".pem": {Type: "CERTIFICATE", Bytes: certificate}, ".key": {Type: "PRIVATE KEY", Bytes: key}} {
			boxtest.Must(t, os.WriteFile(filepath.Join(dir, name+extension), pem.EncodeToMemory(block), 0o600))
		}
	}
	return dir
}

func TestAFleetOverTLS(t *testing.T) {
	t.Parallel()
	ours, theirs := authority(t), authority(t)
	// The lines that nats.conf offers, for clients and between nodes.
	turnOn := strings.NewReplacer("# tls {", "tls {", `_file: "`, `_file: "`+ours+"/")
	c := fleettest.StartEdited(t, turnOn.Replace,
		"BOX_FLEET_TLS_CA="+ours+"/ca.pem", "BOX_FLEET_TLS_CERT="+ours+"/client.pem", "BOX_FLEET_TLS_KEY="+ours+"/client.key")
	if !strings.HasPrefix(c.URL, "tls://") {
		t.Fatalf("the cluster is at %s", c.URL)
	}
	c.Fleet("ls", "--tls-ca", theirs+"/ca.pem").Want(1, "certificate signed by unknown authority")
	c.Fleet("ls", "--tls-ca", ours+"/client.key").Want(1, "holds no certificate")
	c.Fleet("ls", "--tls-cert", theirs+"/client.pem", "--tls-key", theirs+"/client.key").Want(1, "cannot reach the fleet's cluster")

	table := func(name, ca string) string {
		return c.Table(c.URL, name, "bob") + fmt.Sprintf("tls = { ca = %q, cert = %q, key = %q }\n", ca+"/ca.pem", ours+"/client.pem", ours+"/client.key")
	}
	doubter := boxtest.New(t, boxtest.PermitAll)
	doubter.Configure(bash + table("doubter", theirs))
	if inTouch(doubter, "-c", ": > ran").Want(1, "cannot join its fleet", "certificate signed by unknown authority"); doubter.Exists("ran") {
		t.Error("a box ran that can never hear its fleet")
	}

	b := boxtest.New(t, boxtest.PermitAll)
	s := b.Session(table("member", ours))
	s.Do(": > over-tls").Want(0)
	awaitRecord(t, c, "over-tls")
	c.AwaitRunning(1)
	c.Fleet("stop", "--all").Want(0, "1 of 1 boxes confirmed")
	boxtest.Eventually(t, "the box ends", s.Ended)
	s.Wait().Want(137)
	wantWholeLog(t, c, b, "member")
	if heard := c.Fleet("ls").Stdout + c.Fleet("log").Stdout; strings.Contains(heard, "doubter") {
		t.Errorf("a box spoke to a cluster that its CA does not vouch for:\n%s", heard)
	}
}
