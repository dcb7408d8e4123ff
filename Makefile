export CGO_ENABLED = 0
PREFIX ?= /usr/local
OUT ?= bin
PROGRAMS = $(addprefix ./,$(dir $(wildcard */main.go launcher/*/main.go)))
GO_TEST = BOXWOOD_BIN="$(abspath $(OUT))" go test -trimpath -count=1

.PHONY: build demo test race bench soak install uninstall dist clean

build:
	go build -trimpath -ldflags='-s -w' -o "$(OUT)/" $(PROGRAMS)

demo: build
	"$(OUT)/box" demo

test: build
	$(GO_TEST) -timeout 40m ./...

# The race detector needs a C compiler; the programs that ship do not.
race:
	CGO_ENABLED=1 go test -race -trimpath -count=1 -timeout 40m $$(go list ./... | grep -v /integration/)

bench: build
	$(GO_TEST) -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 90m ./integration/bench

soak: build
	$(GO_TEST) -v -timeout 4h ./integration/soak -kills $(or $(KILLS),1000) -load $(or $(LOAD),1h) -seed $(or $(SEED),1)

install: build
	packaging/place "$(OUT)" "$(DESTDIR)$(PREFIX)"

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/lib/boxwood"
	rm -f "$(DESTDIR)$(PREFIX)/bin/box" "$(DESTDIR)$(PREFIX)/bin/box-launch"

dist:
	packaging/dist $(or $(PLATFORMS),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64)

clean:
	rm -rf bin dist
