package vocabulary

// A Repeat marks an act that has had its permit and is asked about once more. While that permit stands, the
// verdict has the cause Stands. Otherwise the act is decided and recorded as any other.
type Repeat string

// The repeats.
const (
	// Again is a further use of a kept connection. It is an event of its own if a rule reads such events.
	Again Repeat = "again"
	// Ongoing is a stream that has more to send. A limit on such acts was met when it opened, and is not applied again.
	Ongoing Repeat = "ongoing"
	// OngoingApproved is Ongoing for a stream that a person has approved, who is not asked again.
	OngoingApproved Repeat = "ongoing_approved"
)

// Stands is the cause of a permit that goes on under an earlier one. It has no record and no outcome.
const Stands Cause = "stands"
