package uplink

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"boxwood/bus"
	"boxwood/services/durable"
	"boxwood/services/fleet"
)

func (u *uplink) readOrders(ctx context.Context) (fleet.Orders, error) {
	cluster, err := u.online()
	if err != nil {
		return fleet.Orders{}, err
	}
	orders, _, err := cluster.Orders(ctx)
	return orders, err
}

// obey applies the orders. An error is the reason why the box must not run.
func (u *uplink) obey(orders fleet.Orders) error {
	if stop := orders.StopFor(u.id, u.presence()); stop != nil {
		return errors.Join(stop, durable.Replace(u.stopFile(), []byte(stop.Error())))
	}
	if err := os.Remove(u.stopFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := u.daemon.Call(context.Background(), bus.VerbOverlay, bus.Overlay{Text: orders.Policy}, nil); err != nil {
		return fmt.Errorf("this box cannot apply the fleet's policy, so it may not run: %w", err)
	}
	return nil
}

// sync reads and obeys the orders.
func (u *uplink) sync(confirm func(fleet.Response)) error {
	u.obeying.Lock()
	defer u.obeying.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), fleet.Timeout)
	defer cancel()
	orders, err := u.readOrders(ctx)
	if err != nil {
		confirm(fleet.Response{Error: err.Error()})
		return err
	}
	reason := u.obey(orders)
	if reason == nil {
		u.announce()
		confirm(fleet.Response{})
		return nil
	}
	return u.endBox(reason, confirm)
}

// endBox confirms once nothing more is permitted, and before this process is ended with the rest.
func (u *uplink) endBox(reason error, confirm func(fleet.Response)) error {
	response, by := fleet.Response{Error: reason.Error()}, "the fleet: "+reason.Error()
	if stop, ok := errors.AsType[*fleet.Stop](reason); ok {
		response.Error, by = "", stop.By+" (fleet)"
	}
	response.Stopped = u.daemon.Call(context.Background(), bus.VerbHalt, bus.Halt{Stopped: true, By: by}, nil) == nil
	confirm(response)
	return u.daemon.Call(context.Background(), bus.VerbStop, bus.Stop{By: by}, nil)
}

func (u *uplink) stopFile() string { return filepath.Join(u.setup.Dir, "stop") }

func (u *uplink) rememberedStop() error {
	text, err := os.ReadFile(u.stopFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return fmt.Errorf("%s, once this box can reach the cluster", text)
}
