export CGO_ENABLED = 0
PREFIX ?= /usr/local
OUT ?= bin
PROGRAMS = $(addprefix ./,$(dir $(wildcard */main.go launcher/*/main.go)))
GO_TEST = BOXWOOD_BIN="$(abspath $(OUT))" go test -trimpath -count=1

.PHONY: build demo test race race-boxes fuzz bench soak install uninstall dist clean

build:
	go build -trimpath -ldflags='-s -w' -o "$(OUT)/" $(PROGRAMS)

demo: build
	"$(OUT)/box" demo

test: build
	$(GO_TEST) -timeout 40m ./...

# The race detector needs a C compiler; the programs that ship do not.
race:
	CGO_ENABLED=1 go test -race -trimpath -count=1 -timeout 40m $$(go list ./... | grep -v /integration/)

# The daemons, the launcher and box under the race detector, in the end-to-end tests. They are linked
# statically, as those that ship are, so they get the very same sandboxes.
RACED = $(addprefix ./,$(dir $(wildcard */main.go))) ./launcher/box-launch ./launcher/box
race-boxes: OUT = bin/race
race-boxes:
	$(MAKE) build OUT="$(OUT)"
	CGO_ENABLED=1 go build -race -trimpath -tags netgo,osusergo -ldflags='-linkmode external -extldflags -static' -o "$(OUT)/" $(RACED)
	$(GO_TEST) -p 1 -parallel 4 -timeout 2h $(addprefix ./integration/,$(or $(AREAS),...))

# Go fuzzes one target at a time.
fuzz:
	grep -ro --include='*_test.go' '^func Fuzz[[:alnum:]]*' . | sed 's/:func / /' | while read -r file name; do \
		go test -trimpath -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),1m) "$$(dirname "$$file")" || exit; \
	done

bench: build
	$(GO_TEST) -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 90m ./integration/bench

soak: build
	$(GO_TEST) -v -timeout 4h ./integration/soak -kills $(or $(KILLS),1000) -load $(or $(LOAD),1h) -seed $(or $(SEED),1) -fault 13s

install: build
	packaging/place "$(OUT)" "$(DESTDIR)$(PREFIX)"

uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/lib/boxwood"
	rm -f "$(DESTDIR)$(PREFIX)/bin/box" "$(DESTDIR)$(PREFIX)/bin/box-launch"

dist:
	packaging/dist $(or $(PLATFORMS),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64)

clean:
	rm -rf bin dist
