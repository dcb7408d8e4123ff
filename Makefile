export CGO_ENABLED = 0
GO_BUILD = go build -trimpath -ldflags='-s -w'
PROGRAMS = $(addprefix ./,$(dir $(wildcard */main.go launcher/*/main.go)))

.PHONY: build test bench

build:
	$(GO_BUILD) -o bin/ $(PROGRAMS)

test: build
	BOXWOOD_BIN="$(CURDIR)/bin" go test -trimpath -count=1 -timeout 30m ./...

bench: build
	BOXWOOD_BIN="$(CURDIR)/bin" go test -trimpath -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 60m ./integration/bench
