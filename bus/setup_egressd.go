package bus

import (
	"time"

	"boxwood/services/config"
)

// EgressdSetup is what egressd starts from. It holds secrets.
type EgressdSetup struct {
	Routes  []config.Egress
	Servers map[string]config.Egress // the HTTP MCP servers, by name
	Tunnels []config.Tunnel          // each has a listener named after its Caller

	Passwords    map[string]string // each caller's proxy password
	Placeholders map[string]string // by the variable that holds one
	Variables    map[string]string // the values of env:// secrets

	CACertificate, CAKey []byte // DER, and PKCS #8
	Roots                []byte // PEM, trusted upstream beside the system's roots

	HTTPProxy, HTTPSProxy, NoProxy string // the operator's own

	Dir string // egressd's own folder
}

// ProxyListener names the descriptor on which egressd accepts proxy connections.
const ProxyListener = "proxy"

// SecretRequest asks the launcher for a secret that can change. It travels on a direct socket.
type SecretRequest struct {
	Source   string // config.Source.String
	Rejected string // a Value that a server has just refused, if any
}

// SecretReply answers a SecretRequest.
type SecretReply struct {
	Credential Credential
	Error      string
}

// Credential is a secret's present value.
type Credential struct {
	Value   string            // the token, or the AWS secret key
	Headers map[string]string // what a login must send beside its token
	Until   time.Time         // when to read the source again; zero when the value has no known end

	AccessKeyID, SessionToken string
}

// RemoteLine hands mcpd a way to serve one caller's HTTP exchanges with a remote MCP server. It comes with
// two stream sockets that speak HTTP/1.1: on the front mcpd serves the agent's request, and on the back it is
// the server's client. After a reply, mcpd writes a line feed on the front to take another exchange, or closes both.
type RemoteLine struct {
	Server string
	Caller string
}
