// Command historyd stores the box's history, releases each verdict once it is written, restores policyd,
// and sends the records to their targets.
package main

import (
	"errors"

	"boxwood/bus"
	"boxwood/historyd/internal/export"
	"boxwood/historyd/internal/journal"
	"boxwood/historyd/internal/receiver"
	"boxwood/services/history"
)

func main() { bus.Main(run) }

func run(d *bus.Daemon, setup *bus.HistorydSetup) error {
	options := history.Options{Key: setup.SigningKey, MaxAge: setup.MaxAge, MaxBytes: setup.MaxBytes}
	store, err := history.Open(history.In(setup.BoxDir), options)
	if err != nil {
		return err
	}
	targets, err := export.Start(store, setup, d.Files)
	if err != nil {
		return err
	}
	go receiver.Serve(d.Files[bus.TelemetryListener], targets.Relay, setup.Name, setup.Run)
	if err := d.Ready(); err != nil {
		return err
	}
	if err := journal.NewKeeper(d, store, setup.Fleet, targets.Received).Run(); err != nil {
		return err
	}
	// Each of the two waits for the disk, so they wait together.
	closed := make(chan error)
	go func() { closed <- store.Close() }()
	return errors.Join(targets.Finish(), <-closed)
}
