package bus

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func words[Word ~string](list []Word) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", ", ")
}

func routeRows[Name ~string](heading string, routes map[Name]Route) string {
	rows := "| " + heading + " | From | To |\n|---|---|---|\n"
	for _, name := range slices.Sorted(maps.Keys(routes)) {
		rows += fmt.Sprintf("| `%s` | %s | %s |\n", name, words(routes[name].From), words(routes[name].To))
	}
	return rows + "\n"
}

func TestTheDocsHaveTheTable(t *testing.T) {
	want := routeRows("Verb", Routes) + routeRows("Service", Services) + "| Mediator | May raise |\n|---|---|\n"
	for _, id := range mediators {
		want += fmt.Sprintf("| %s | %s |\n", id, words(actions[id]))
	}
	page, err := os.ReadFile("../docs/bus.md")
	if err != nil || !strings.Contains(string(page), want) {
		t.Fatalf("docs/bus.md (%v) should have:\n%s", err, want)
	}
}

func TestAMediatorSpeaksOnlyForItself(t *testing.T) {
	for _, id := range mediators {
		publish, subscribe := id.Permissions()
		for _, subject := range publish {
			if !strings.HasPrefix(subject, "box.") || !strings.HasSuffix(subject, "."+string(id)) {
				t.Errorf("%s may publish to %s", id, subject)
			}
		}
		if !slices.Equal(subscribe, []string{id.Inbox() + ">"}) {
			t.Errorf("%s may subscribe to %v", id, subscribe)
		}
	}
}
