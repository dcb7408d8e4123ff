package uplink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/services/fleet"
)

// startLimit is how long a start waits for the cluster before the box runs on the
// orders that it remembers.
const startLimit = 3 * time.Second

// start obeys the orders. Its error refuses a run that has not begun; one that has, it ends itself.
func (u *uplink) start() (warnings []string, refusal error) {
	u.obeying.Lock()
	defer u.obeying.Unlock()
	runFile := filepath.Join(u.setup.Dir, "run")
	last, _ := os.ReadFile(runFile) // a box's first run has none
	begun := string(last) == u.setup.Run

	orders, err := u.firstOrders()
	switch {
	case err == nil:
		refusal = u.obey(orders)
	case lasting(err) && !begun:
		return nil, fmt.Errorf("this box cannot join its fleet, so it would hear no stop: %w; check the credentials and tls of [fleet]", err)
	default:
		warnings = []string{fmt.Sprintf("the fleet's cluster cannot be reached (%v); running on its last orders, with shared budgets closed", err)}
		refusal = u.rememberedStop()
	}
	if refusal == nil {
		return warnings, os.WriteFile(runFile, []byte(u.setup.Run), 0o600)
	} else if begun {
		return nil, u.endBox(refusal, func(fleet.Response) {})
	}
	return nil, refusal
}

func (u *uplink) firstOrders() (fleet.Orders, error) {
	ctx, cancel := context.WithTimeoutCause(context.Background(), startLimit, fmt.Errorf("no answer within %v", startLimit))
	defer cancel()
	var err error
	select {
	case err = <-u.news:
	case <-ctx.Done():
	}
	if err != nil {
		return fleet.Orders{}, err
	}
	select {
	case <-u.joined:
	case <-ctx.Done():
	}
	orders, err := u.readOrders(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return orders, err
}

// lasting tells a failure that only a person can mend from an outage.
func lasting(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unusable := errors.AsType[settingsError](err)
	return untrusted || unusable || errors.Is(err, nats.ErrAuthorization)
}
