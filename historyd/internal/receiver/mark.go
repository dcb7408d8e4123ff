package receiver

import (
	"fmt"
	"strings"

	"boxwood/historyd/internal/records"
)

const (
	maxResources = 1024
	maxStored    = 16 << 20
)

// mark returns a request as JSON in which nothing has a name of the box's and every resource says that it
// is the agent's, or nil if the request is empty.
func mark(signal records.Signal, body []byte, isJSON bool, box, run string) ([]byte, error) {
	check := checkProto
	if isJSON {
		check = checkJSON
	}
	if err := check(body); err != nil {
		return nil, err
	}
	payload, err := records.Parse(signal, body, isJSON)
	if err != nil || len(payload.Resources) == 0 {
		return nil, err
	}
	if len(payload.Resources) > maxResources {
		return nil, fmt.Errorf("it has more than %d resources", maxResources)
	}
	text, err := payload.JSON()
	if err != nil {
		return nil, err
	}
	if len(text) > maxStored {
		return nil, fmt.Errorf("it is over %d MiB as JSON", maxStored>>20)
	}
	if payload, err = records.Parse(signal, []byte(disown(string(text))), true); err != nil {
		return nil, err
	}
	for _, resource := range payload.Resources {
		resource.Attributes().PutStr("strands.box.name", box)
		resource.Attributes().PutStr("strands.box.source", "agent")
		resource.Attributes().PutStr("strands.box.run.id", run)
	}
	return payload.JSON()
}

// disown puts "agent." before each of the box's names. The library has just written the text, so names have
// one spelling, and a quote that is not escaped is structure: this reaches every level and only names.
func disown(text string) string {
	var pairs []string
	for _, claim := range [][2]string{
		{`"key":"`, "strands.box."}, {`"eventName":"`, "strands.box."}, {`"name":"`, "strands.box."}, {`"name":"`, "strands-box"},
		{`"key":"service.name","value":{"stringValue":"`, "strands-box"},
	} {
		pairs = append(pairs, claim[0]+claim[1], claim[0]+"agent."+claim[1])
	}
	return strings.ToValidUTF8(strings.NewReplacer(pairs...).Replace(text), "\ufffd")
}
