package fleet

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
)

// Timeout bounds one exchange with the cluster.
const Timeout = 5 * time.Second

// A Conn is a connection to the cluster.
type Conn struct {
	*nats.Conn
	JetStream jetstream.JetStream
	// Name is the credential's, which the cluster's permissions go by.
	Name string

	streams sync.Map // name -> jetstream.Stream
}

// Connect joins the cluster in a role.
func Connect(access bus.FleetAccess, role Role, options ...nats.Option) (*Conn, error) {
	name, err := credentialName(access.Credentials)
	if err != nil {
		return nil, fmt.Errorf("the fleet's credentials are unusable (%w); `box fleet issue %s NAME` makes some", err, role)
	}
	options = append(options, nats.UserCredentialBytes(access.Credentials), nats.Name("boxwood "+name),
		nats.CustomInboxPrefix("boxwood.inbox."+string(role)+"."+name))
	if access.CA != nil || access.Cert != nil {
		settings, err := tlsSettings(access)
		if err != nil {
			return nil, err
		}
		options = append(options, nats.Secure(settings))
	}
	conn := &Conn{Name: name}
	if conn.Conn, err = nats.Connect(access.URL, options...); err != nil {
		return nil, fmt.Errorf("cannot reach the fleet's cluster at %s: %w", access.URL, err)
	}
	conn.JetStream, err = jetstream.New(conn.Conn, jetstream.WithDefaultTimeout(Timeout))
	return conn, err
}

func credentialName(credentials []byte) (string, error) {
	token, err := jwt.ParseDecoratedJWT(credentials)
	if err != nil {
		return "", err
	}
	claims, err := jwt.DecodeUserClaims(token)
	if err != nil {
		return "", err
	}
	return claims.Name, CheckName(claims.Name)
}

func tlsSettings(access bus.FleetAccess) (*tls.Config, error) {
	settings := &tls.Config{MinVersion: tls.VersionTLS12}
	if access.CA != nil {
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(access.CA) {
			return nil, errors.New("the fleet's tls.ca holds no certificate in PEM form")
		}
	}
	if access.Cert != nil {
		pair, err := tls.X509KeyPair(access.Cert, access.Key)
		if err != nil {
			return nil, fmt.Errorf("the fleet's tls.cert and tls.key: %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

// Stream opens one of the fleet's streams.
func (c *Conn) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	if stream, ok := c.streams.Load(name); ok {
		return stream.(jetstream.Stream), nil
	}
	stream, err := c.JetStream.Stream(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = fmt.Errorf("the cluster has no stream %s; run `box fleet setup`", name)
	} else if err == nil {
		c.streams.Store(name, stream)
	}
	return stream, err
}

// Say publishes a value as JSON.
func (c *Conn) Say(subject string, value any) error {
	data, err := bus.Marshal(value)
	if err != nil {
		return err
	}
	return c.PublishMsg(Message(subject, data))
}
