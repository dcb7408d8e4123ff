package fleetadmin

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"boxwood/bus"
	"boxwood/services/fleet"
)

// order stores a change of the orders, and hears from the boxes that it concerns.
func (a *Admin) order(selector fleet.Selector, patience time.Duration, change func(*fleet.Orders) error) ([]Reply, error) {
	began := time.Now()
	boxes, listing := a.Boxes(selector) // a stop goes out even if the list cannot be had
	if err := a.ChangeOrders(a.Context, change); err != nil {
		return nil, err
	}
	replies, err := a.ask(fleet.AskSync, bus.None{}, boxes, began, patience)
	if listing != nil {
		err = fmt.Errorf("the order is stored and sent, but the boxes could not be listed: %w", listing)
	}
	return replies, err
}

// Stop stops the boxes that the selector picks, now and until Resume.
func (a *Admin) Stop(selector fleet.Selector, patience time.Duration) ([]Reply, error) {
	return a.order(selector, patience, func(orders *fleet.Orders) error {
		orders.Stops = append(without(orders.Stops, selector), fleet.Stop{Selector: selector, By: a.Name, At: time.Now().UTC()})
		return nil
	})
}

// Resume lifts the stop with this selector, or every stop if it picks all.
func (a *Admin) Resume(selector fleet.Selector) error {
	return a.ChangeOrders(a.Context, func(orders *fleet.Orders) error {
		before := len(orders.Stops)
		if orders.Stops = without(orders.Stops, selector); selector == (fleet.Selector{}) {
			orders.Stops = nil
		}
		if len(orders.Stops) == before {
			return errors.New("no such stop is in force; `box fleet ls` shows those that are")
		}
		return nil
	})
}

func without(stops []fleet.Stop, selector fleet.Selector) []fleet.Stop {
	return slices.DeleteFunc(stops, func(stop fleet.Stop) bool { return stop.Selector == selector })
}

// Push replaces the fleet's forbids.
func (a *Admin) Push(policy string, patience time.Duration) ([]Reply, error) {
	return a.order(fleet.Selector{}, patience, func(orders *fleet.Orders) error {
		orders.Policy = policy
		return nil
	})
}

// Pending asks each box for the requests that it holds.
func (a *Admin) Pending(selector fleet.Selector, patience time.Duration) ([]Reply, error) {
	boxes, err := a.Boxes(selector)
	if err != nil {
		return nil, err
	}
	return a.ask(fleet.AskPending, bus.None{}, boxes, time.Now(), patience)
}

// Answer approves or denies a request that a box holds, in this person's name.
func (a *Admin) Answer(box Box, answer bus.Answer, patience time.Duration) (outcome string, err error) {
	box.State = fleet.Running
	replies, err := a.ask(fleet.Answers+string(box.ID)+"."+a.Name+".", answer, []Box{box}, time.Now(), patience)
	switch {
	case err != nil:
		return "", err
	case !replies[0].Replied:
		return "", fmt.Errorf("%s did not reply; `box fleet pending` shows whether the request still waits", box.ID)
	case replies[0].Error != "":
		return "", errors.New(replies[0].Error)
	}
	return replies[0].Outcome, nil
}
