package records_test

import (
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// hostile is a file name that would act in a page or a terminal, were it not kept as text.
const (
	hostile      = "<img src=x onerror=document.write(1337*2)>\x1b[2J\u009b\u202e\nforged"
	hostileShown = `<img src=x onerror=document.write(1337*2)>\x1b[2J\u009b\u202e\nforged`
	readHostile  = "cat './" + hostile + "/.env' 2>/dev/null"
)

func wantInert(t *testing.T, text string) {
	t.Helper()
	if strings.ContainsAny(text, "\x1b\u009b\u202e") || strings.Contains(text, "\nforged") {
		t.Errorf("the agent's text is live in %q", text)
	}
}

func TestTheAgentsTextStaysTextInTheTerminal(t *testing.T) {
	b := newBox(t)
	b.Write(hostile+"/.env", "")
	wantInert(t, b.Sh(readHostile).Want(1, "1 by no_env").Stderr)
	wantInert(t, b.CLI("log").Want(0, hostileShown).Stdout)
	wantInert(t, b.CLI("log", "--json").Want(0, `\u001b[2J\u009b\u202e\nforged`).Stdout)
}

func TestLogFollowsFromBeforeTheFirstRun(t *testing.T) {
	b := newBox(t)
	log := boxtest.Start(t, b.Command("box", "--config", b.Config, "log", "--follow", "--deny"))
	b.Write("second/.env", "")
	b.Sh("cat notes .env").Want(1)
	log.Await("~/project/.env")
	b.Sh("cat second/.env").Want(1)
	log.Await("~/project/second/.env")
	if output := log.Output().Stdout; strings.Count(output, "\n") != 2 {
		t.Error(output)
	}
}

// browse returns the text of each section of a page, by its id, as a browser has built it.
func browse(t *testing.T, page string) map[string]string {
	ctx, cancel := context.WithTimeout(t.Context(), boxtest.Deadline)
	defer cancel()
	home := boxtest.TempDir(t)
	browser := exec.CommandContext(ctx, boxtest.Program(t, "chromium"), "--headless", "--no-sandbox", "--disable-gpu",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+home, "--dump-dom", "file://"+page)
	browser.Env = append(os.Environ(), "HOME="+home)
	dom, err := browser.Output()
	boxtest.Must(t, err)
	if live := regexp.MustCompile(`<(img|script|link|iframe)\b|\b(src|href)="`).Find(dom); live != nil {
		t.Errorf("the page has %s", live)
	}
	sections := map[string]string{}
	for _, match := range regexp.MustCompile(`(?s)<section id="(\w+)".*?</section>`).FindAllStringSubmatch(string(dom), -1) {
		sections[match[1]] = strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(match[0], " "))), " ")
	}
	return sections
}

func TestTheReportInABrowser(t *testing.T) {
	b := newBox(t)
	origin := b.Serve(nil)
	b.Write(hostile+"/.env", "")
	b.Write("vendor/x", "")
	b.Configure("command = [\"bash\"]\nfilesystem.read = [\"<WORKSPACE>/vendor\"]")
	b.Sh(readHostile + "; cat .env; cat notes > copy; curl -s " + origin.URL).Want(0)
	page := filepath.Join(b.Home, "report.html")
	b.CLI("report", "-o", page).Want(0)
	wantInert(t, b.Read(page))
	sections := browse(t, page)
	for id, want := range map[string]string{
		"chain": "The records verify", "refusals": "no_env The .env file holds credentials. 2", "timeline": hostileShown,
		"hosts": origin.Host, "changed": "~/project/copy", "read": "~/project/notes", "grants": "project/vendor", "policies": `@id("no_env")`,
	} {
		if !strings.Contains(sections[id], want) {
			t.Errorf("the section %s lacks %q: %s", id, want, sections[id])
		}
	}
}
