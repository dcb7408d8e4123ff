package fleet_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func TestASilentClusterDelaysAStartByAFixedTime(t *testing.T) {
	t.Parallel()
	var urls []string
	for range 5 {
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		boxtest.Must(t, err)
		defer silent.Close()
		urls = append(urls, "nats://"+silent.Addr().String())
	}
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure(bash + fmt.Sprintf("[fleet]\nurl = %q\ncredentials = \"~/lone.creds\"\nowner = \"bob\"", strings.Join(urls, ",")))
	b.Write(b.Home+"/lone.creds", "not a credential")
	b.Sh(": > ran").Want(1, "credentials are unusable")
	if b.Exists("ran") {
		t.Error("a box that can never hear its fleet ran")
	}
	b.CLI("fleet", "init", b.Home+"/fleet").Want(0)
	credentials := b.CLI("fleet", "issue", "box", "lone", "--dir", b.Home+"/fleet").Want(0).Stdout
	b.Write(b.Home+"/lone.creds", "\ufeff"+strings.ReplaceAll(credentials, "\n", "\r\n"))
	b.Sh("echo ran").Want(0, "ran", "no answer within 3s")
}
