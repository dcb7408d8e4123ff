package bus

// Redeem is the request of VerbRedeem, which the launcher makes before it starts
// a program. The reply is the permitted vocabulary.Act. A permit is redeemed
// once, while it is in flight, and only for the mediator that it was given to.
type Redeem struct {
	Permit string   `json:"permit"`
	Holder Identity `json:"holder"`
}

// Gone is the request of VerbGone, which the launcher makes after a mediator has
// died and before it starts another. Its permits in flight end as unknown.
type Gone struct {
	Mediator Identity `json:"mediator"`
}

// Finish is the request of VerbFinish, which the launcher makes once the
// mediators have exited. After the reply, the run's end is on the disk and
// nothing more is permitted; the launcher then ends policyd, and historyd last.
type Finish struct {
	Status int    `json:"status"`
	Reason string `json:"reason,omitzero"`
}

// Halt is the request of VerbHalt. No permit is given after its reply, until a
// Halt with neither flag. Paused requests wait; stopped ones are denied.
type Halt struct {
	Paused  bool   `json:"paused,omitzero"`
	Stopped bool   `json:"stopped,omitzero"`
	By      string `json:"by,omitzero"`
}
