// Package fleetadmin is a person's side of a fleet: it sets up the cluster, lists
// and stops boxes, and reads and checks their records.
package fleetadmin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"boxwood/bus"
	"boxwood/services/fleet"
)

// An Admin is a person's connection to the cluster.
type Admin struct {
	*fleet.Conn
	// Context ends when the cluster refuses the credential something.
	Context context.Context
}

// Connect joins the cluster as a person.
func Connect(ctx context.Context, access bus.FleetAccess) (*Admin, error) {
	ctx, refused := context.WithCancelCause(ctx)
	conn, err := fleet.Connect(access, fleet.Person, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		if errors.Is(err, nats.ErrPermissionViolation) {
			refused(fmt.Errorf("%w; this takes a person's credentials, from `box fleet issue person NAME`", err))
		}
	}))
	if err != nil {
		refused(err)
		return nil, err
	}
	return &Admin{conn, ctx}, nil
}

// Setup creates the streams that are missing. Records are kept for keep, or for
// good if it is zero.
func (a *Admin) Setup(replicas int, keep time.Duration) error {
	for _, stream := range []jetstream.StreamConfig{
		{Name: fleet.LogStream, Subjects: []string{fleet.Log + ">"}, MaxAge: keep, DenyDelete: true, DenyPurge: true},
		{Name: fleet.SeenStream, Subjects: []string{fleet.Seen + ">"}, MaxMsgsPerSubject: 1, MaxAge: 30 * 24 * time.Hour},
		{Name: fleet.OrdersStream, Subjects: []string{fleet.Order + ">"}},
		{Name: fleet.SpendStream, Subjects: []string{fleet.Spend + ">"}, MaxMsgsPerSubject: 2 * fleet.LookBack},
	} {
		stream.Replicas = replicas
		_, err := a.JetStream.CreateStream(a.Context, stream)
		if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			return fmt.Errorf("creating the stream %s: %w", stream.Name, err)
		}
	}
	return nil
}

// each visits the genuine messages that a stream holds under a subject and, if
// idle is set, those that come later, calling idle whenever it has caught up.
func (a *Admin) each(name, subject string, idle func(), visit func(jetstream.Msg) error) error {
	stream, err := a.Stream(a.Context, name)
	if err != nil {
		return err
	}
	consumer, err := stream.OrderedConsumer(a.Context, jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject}, InactiveThreshold: 30 * time.Second})
	if err != nil || idle == nil && consumer.CachedInfo().NumPending == 0 {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(32 << 20))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(a.Context))
		if err != nil {
			return err
		}
		position, err := message.Metadata()
		if err == nil && fleet.Genuine(message.Headers()) {
			err = visit(message)
		}
		if err != nil || position.NumPending == 0 && idle == nil {
			return err
		} else if position.NumPending == 0 {
			idle()
		}
	}
}

// Refusal is what the cluster has refused the credential, if anything.
func (a *Admin) Refusal() error { return context.Cause(a.Context) }
