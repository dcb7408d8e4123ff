// Command otlp-collector is the OpenTelemetry Collector's own OTLP/HTTP receiver, for tests. It listens at
// the address given, prints "ready", and then prints each request that it accepts as a line of JSON.
// It is a module of its own, to keep the Collector's dependencies out of Boxwood's.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func main() {
	ctx, factory := context.Background(), otlpreceiver.NewFactory()
	config, settings := factory.CreateDefaultConfig(), receivertest.NewNopSettings(factory.Type())
	check(confmap.NewFromStringMap(map[string]any{"protocols::http::endpoint": os.Args[1]}).Unmarshal(config))

	// The three are one receiver, which starts once.
	receiver := must(factory.CreateLogs(ctx, settings, config, must(consumer.NewLogs(printer((&plog.JSONMarshaler{}).MarshalLogs)))))
	must(factory.CreateTraces(ctx, settings, config, must(consumer.NewTraces(printer((&ptrace.JSONMarshaler{}).MarshalTraces)))))
	must(factory.CreateMetrics(ctx, settings, config, must(consumer.NewMetrics(printer((&pmetric.JSONMarshaler{}).MarshalMetrics)))))
	check(receiver.Start(ctx, componenttest.NewNopHost()))
	fmt.Println("ready")
	must(io.Copy(io.Discard, os.Stdin))
}

func printer[T any](marshal func(T) ([]byte, error)) func(context.Context, T) error {
	return func(_ context.Context, data T) error {
		_, err := fmt.Printf("%s\n", must(marshal(data)))
		return err
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
