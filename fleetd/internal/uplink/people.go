package uplink

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go"

	"boxwood/bus"
	"boxwood/services/fleet"
	"boxwood/services/vocabulary"
)

// hearPeople answers what `box fleet` asks.
func (u *uplink) hearPeople() error {
	return errors.Join(
		u.hear(fleet.AskSync+"*", func(_ *nats.Msg, reply func(fleet.Response)) {
			_ = u.sync(reply) // the reply has the error, and the heartbeat tries again
		}),
		u.hear(fleet.AskPending+"*", u.pending),
		u.hear(fleet.Answers+string(u.id)+".*.*", u.answer),
	)
}

// hear replies under the last token of the question's subject, and never on its
// reply subject, which could be any.
func (u *uplink) hear(subject string, handle func(*nats.Msg, func(fleet.Response))) error {
	_, err := u.cluster.Subscribe(subject, func(question *nats.Msg) {
		token := question.Subject[strings.LastIndexByte(question.Subject, '.'):]
		handle(question, func(response fleet.Response) {
			_ = u.cluster.Say(fleet.Reply+string(u.id)+token, response) // the person sees which boxes did not reply
		})
	})
	return err
}

func (u *uplink) pending(_ *nats.Msg, reply func(fleet.Response)) {
	var response fleet.Response
	if err := u.daemon.Call(context.Background(), bus.VerbPending, bus.None{}, &response.Held); err != nil {
		response.Error = err.Error()
	}
	reply(response)
}

func (u *uplink) answer(question *nats.Msg, reply func(fleet.Response)) {
	var answer bus.Answer
	var verdict *vocabulary.Verdict
	err := fleet.Decode(question.Header, question.Data, &answer)
	if err == nil {
		// The cluster lets a person write only the subject with their own name.
		_, rest := fleet.Split(question.Subject, fleet.Answers)
		answer.By = rest[0] + " (fleet)"
		err = u.daemon.Call(context.Background(), bus.VerbAnswer, answer, &verdict)
	}
	if err != nil {
		reply(fleet.Response{Error: err.Error()})
		return
	}
	reply(fleet.Response{Outcome: answer.Outcome(verdict)})
}
