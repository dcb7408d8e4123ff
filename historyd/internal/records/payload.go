package records

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
)

// A Payload is an OTLP request of any signal, parsed by OpenTelemetry's library.
type Payload struct {
	Resources   []pcommon.Resource
	JSON, Proto func() ([]byte, error)
}

// Parse reads a request in either of OTLP's encodings.
func Parse(signal Signal, data []byte, isJSON bool) (Payload, error) {
	switch signal {
	case Traces:
		traces, err := either(isJSON, (&ptrace.JSONUnmarshaler{}).UnmarshalTraces, (&ptrace.ProtoUnmarshaler{}).UnmarshalTraces)(data)
		if err != nil {
			return Payload{}, err
		}
		return payload(traces, traces.ResourceSpans(), (&ptrace.JSONMarshaler{}).MarshalTraces, (&ptrace.ProtoMarshaler{}).MarshalTraces), nil
	case Metrics:
		metrics, err := either(isJSON, (&pmetric.JSONUnmarshaler{}).UnmarshalMetrics, (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics)(data)
		if err != nil {
			return Payload{}, err
		}
		return payload(metrics, metrics.ResourceMetrics(), (&pmetric.JSONMarshaler{}).MarshalMetrics, (&pmetric.ProtoMarshaler{}).MarshalMetrics), nil
	}
	logs, err := either(isJSON, (&plog.JSONUnmarshaler{}).UnmarshalLogs, (&plog.ProtoUnmarshaler{}).UnmarshalLogs)(data)
	if err != nil {
		return Payload{}, err
	}
	return payload(logs, logs.ResourceLogs(), (&plog.JSONMarshaler{}).MarshalLogs, (&plog.ProtoMarshaler{}).MarshalLogs), nil
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

type resourceList[R any] interface {
	Len() int
	At(int) R
}

func payload[T any, R interface{ Resource() pcommon.Resource }](data T, list resourceList[R], json, proto func(T) ([]byte, error)) Payload {
	p := Payload{JSON: func() ([]byte, error) { return json(data) }, Proto: func() ([]byte, error) { return proto(data) }}
	for i := range list.Len() {
		p.Resources = append(p.Resources, list.At(i).Resource())
	}
	return p
}
