package secret

import (
	"context"
	"errors"
	"fmt"

	"boxwood/bus"
	"boxwood/services/config"
	"boxwood/services/link"
)

const idleLinks = 8

// FromLauncher is the store of what the launcher can read: its variables as they were at the start, and
// files and commands as they are now.
func FromLauncher(variables map[string]string, dial func(bus.Service) (*link.Conn, error)) Store {
	idle := make(chan *link.Conn, idleLinks)
	return func(ctx context.Context, source config.Source, rejected string) (credential bus.Credential, err error) {
		if source.Scheme == config.FromEnv {
			return bus.Credential{Value: variables[source.Name]}, nil
		}
		var conn *link.Conn
		select {
		case conn = <-idle:
		default:
			if conn, err = dial(bus.ServiceSecrets); err != nil {
				return credential, err
			}
		}
		var reply bus.SecretReply
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		if err = conn.Send(bus.SecretRequest{Source: source.String(), Rejected: rejected}); err == nil {
			_, err = conn.Receive(&reply)
		}
		if !stop() || err != nil {
			conn.Close()
			return credential, fmt.Errorf("the launcher did not read %s: %w", source, errors.Join(ctx.Err(), err))
		}
		select {
		case idle <- conn:
		default:
			conn.Close()
		}
		if reply.Error != "" {
			return credential, errors.New(reply.Error)
		}
		return reply.Credential, nil
	}
}
