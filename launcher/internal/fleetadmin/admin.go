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

// leastPayload holds a message of the log, which may end in a record of a few MiB.
const leastPayload = 8 << 20

// Setup creates the streams that are missing. Records are kept for keep, or for
// good if it is zero.
func (a *Admin) Setup(replicas int, keep time.Duration) error {
	if a.MaxPayload() < leastPayload {
		return fmt.Errorf("the cluster takes messages of up to %d bytes, and a record may be larger; set max_payload: 8MB", a.MaxPayload())
	}
	var failures []error
	for _, stream := range []jetstream.StreamConfig{
		{Name: fleet.LogStream, Subjects: []string{fleet.Log + ">"}, MaxAge: keep, DenyDelete: true, DenyPurge: true},
		{Name: fleet.SeenStream, Subjects: []string{fleet.Seen + ">"}, MaxMsgsPerSubject: 1, MaxAge: 30 * 24 * time.Hour},
		{Name: fleet.OrdersStream, Subjects: []string{fleet.Order + ">"}},
		{Name: fleet.SpendStream, Subjects: []string{fleet.Spend + ">"}, MaxMsgsPerSubject: 1, MaxMsgSize: 32 << 10, AllowMsgTTL: true},
	} {
		stream.Replicas = replicas
		_, err := a.JetStream.CreateStream(a.Context, stream)
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			failures = append(failures, fmt.Errorf("the stream %s exists with other settings, and is left as it is", stream.Name))
		} else if err != nil {
			return fmt.Errorf("creating the stream %s: %w", stream.Name, err)
		}
	}
	return errors.Join(failures...)
}

// each visits the messages that a stream holds under a subject, from a time on, and, if idle is
// set, those that come later, calling idle whenever it has caught up.
func (a *Admin) each(name, subject string, since time.Time, idle func(), visit func(jetstream.Msg) error) error {
	stream, err := a.Stream(a.Context, name)
	if err != nil {
		return err
	}
	config := jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject}, InactiveThreshold: 30 * time.Second}
	if since.Unix() > 0 {
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &since
	}
	consumer, err := stream.OrderedConsumer(a.Context, config)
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
		if err == nil {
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
