package gateway_test

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"boxwood/integration/boxtest"
	"boxwood/services/connect"
)

func permitTunnel(port int) string {
	return fmt.Sprintf(`@id("tunnel") permit (principal, action == Box::Action::"net:tunnel", resource) when { context.input.port == %d };`+"\n", port)
}

func (c *client) tunnel(target string) (net.Conn, error) {
	return connect.Through(c.dial(), c.proxy, target, http.Header{connect.ModeHeader: {connect.Raw}})
}

// serveTCP serves on the host's loopback, and returns the port.
func serveTCP(t *testing.T, seen *journal, serve func(net.Conn)) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	boxtest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			seen.add("connected")
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

// database greets first, and answers once the client has finished.
func database(conn net.Conn) {
	fmt.Fprint(conn, "hello;")
	query, _ := io.ReadAll(conn)
	fmt.Fprintf(conn, "rows of %s", query)
}

func TestATunnelNeedsAPermitThatNamesIt(t *testing.T) {
	t.Parallel()
	var seen journal
	open, closed := serveTCP(t, &seen, database), serveTCP(t, &seen, database)
	c := start(t, boxtest.New(t, boxtest.PermitAll+permitTunnel(open)), "")
	// A client that knows nothing of the gateway sends a plain CONNECT, and may wait for the server to speak.
	query := func(port int, waits bool) string {
		stream, err := connect.Through(c.dial(), c.proxy, fmt.Sprint("host.box.internal:", port), http.Header{})
		boxtest.Must(t, err)
		var greeting []byte
		if waits {
			greeting, _ = io.ReadAll(io.LimitReader(stream, 6))
		}
		fmt.Fprint(stream, "select")
		_ = connect.CloseWrite(stream)
		rest, _ := io.ReadAll(stream)
		return string(greeting) + string(rest)
	}

	if _, err := c.tunnel(fmt.Sprint("host.box.internal:", closed)); err == nil || !strings.Contains(err.Error(), "[default-deny]") {
		t.Errorf("a permit of every action gave %v", err)
	}
	if got := query(closed, false); got != "" {
		t.Errorf("a refused stream gave %q", got)
	}
	seen.want(t)
	for _, waits := range []bool{false, true} {
		if got := query(open, waits); got != "hello;rows of select" {
			t.Errorf("a permitted stream gave %q", got)
		}
	}
	seen.want(t, "connected", "connected")
}

func TestADatabaseClientUsesALocalPort(t *testing.T) {
	t.Parallel()
	socat := boxtest.Program(t, "socat")
	var seen journal
	port := serveTCP(t, &seen, database)
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure(fmt.Sprintf("command = ['bash']\n[tool.client]\ncommand = [%q]\n[tunnel.db]\ndestination = 'host.box.internal:%d'\nport = 25432", socat, port))
	const script = "echo select | socat -t 60 - TCP:127.0.0.1:25432"

	if got := b.Sh(script); got.Stdout != "" {
		t.Errorf("with no permit: %v", got)
	}
	seen.want(t)
	b.SetPolicy(boxtest.PermitAll + permitTunnel(port) + forbid("by_port", "net:tunnel", `context.input.caller != "tunnel.db"`))
	b.Sh(script).Want(0, "hello;rows of select")
	seen.want(t, "connected")
}

// gitOverSSH serves one session, with git-upload-pack on a repository.
func gitOverSSH(conn net.Conn, key ssh.Signer, repository string) {
	config := &ssh.ServerConfig{PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil }}
	config.AddHostKey(key)
	_, channels, global, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(global)
	for offered := range channels {
		channel, requests, _ := offered.Accept()
		for request := range requests {
			if _ = request.Reply(request.Type == "exec", nil); request.Type == "exec" {
				upload := exec.Command("git", "upload-pack", repository)
				upload.Stdin, upload.Stdout = channel, channel
				_ = upload.Run() // the clone shows whether it worked
				_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
				channel.Close()
			}
		}
	}
}

func newRepository(t *testing.T) string {
	dir := boxtest.TempDir(t)
	setup := exec.Command("sh", "-ec", "git init -q; echo cloned >file; git add file; git -c user.name=t -c user.email=t@t commit -qm one; git update-server-info")
	setup.Dir, setup.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	boxtest.Start(t, setup).Wait().Want(0)
	return dir
}

// serveSSHAgent holds a key for the operator, and returns its socket.
func serveSSHAgent(t *testing.T, key ed25519.PrivateKey) string {
	keys, socket := agent.NewKeyring(), filepath.Join(boxtest.TempDir(t), "agent")
	boxtest.Must(t, keys.Add(agent.AddedKey{PrivateKey: key}))
	listener, err := net.Listen("unix", socket)
	boxtest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keys, conn) // it ends when ssh does
			conn.Close()
		}
	}()
	return socket
}

func TestGitOverSSH(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "ssh")
	git, repository := boxtest.Program(t, "git"), newRepository(t)
	_, private, _ := ed25519.GenerateKey(nil)
	key, _ := ssh.NewSignerFromKey(private)
	var seen journal
	port := serveTCP(t, &seen, func(conn net.Conn) { gitOverSSH(conn, key, repository) })

	b := boxtest.New(t, boxtest.PermitAll)
	b.Env = append(b.Env, "SSH_AUTH_SOCK="+serveSSHAgent(t, private))
	b.Write(filepath.Join(b.Home, ".ssh", "known_hosts"), fmt.Sprintf("[host.box.internal]:%d %s", port, ssh.MarshalAuthorizedKey(key.PublicKey())))
	b.Configure(fmt.Sprintf(`command = ["bash"]
[tool.git]
command = [%q]
filesystem = { read = ["."], write = ["."], read_file = ["~/.ssh/known_hosts"] }
network.sockets = ["env://SSH_AUTH_SOCK"]`, git))
	clone := fmt.Sprintf("git clone -q ssh://git@host.box.internal:%d/r copy", port)

	b.Sh(clone).Want(128, "[default-deny]")
	seen.want(t)
	b.SetPolicy(boxtest.PermitAll + permitTunnel(port) + forbid("git_alone", "net:tunnel", `context.input.caller != "tool.git"`))
	b.Sh(clone).Want(0)
	if got := b.Read(filepath.Join("copy", "file")); got != "cloned\n" {
		t.Errorf("the clone has %q", got)
	}
}
