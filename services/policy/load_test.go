package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/services/dogwood/syntax"
	"boxwood/services/vocabulary"
)

// checkPlace checks a message about a text in which ‸ marks the place that the caret must show.
func checkPlace(t *testing.T, marked, message, want string) {
	t.Helper()
	before, _, _ := strings.Cut(marked, "‸")
	lines := strings.Split(before, "\n")
	place := fmt.Sprintf("policy.dw:%d:%d: ", len(lines), len([]rune(lines[len(lines)-1]))+1)
	if !strings.HasPrefix(message, place) || !strings.Contains(message, want) || !strings.HasSuffix(message, " ^") {
		t.Errorf("%s\nwant %q at %s got\n%s", marked, want, place, message)
	}
}

func loadMarked(marked string) (*Rules, error) {
	return Load([]Source{{Name: "policy.dw", Text: strings.Replace(marked, "‸", "", 1)}}, testOptions())
}

const readEvent = `Box::Action::"fs:read"::response`

func TestRefusals(t *testing.T) {
	cedar := func(text string) string { return forbidRead + "when { " + text + " };" }
	block := func(text string) string { return forbidRead + "when temporal {\n" + text + " };" }
	for _, c := range [][2]string{
		{`‸allow (principal, action, resource);`, "expected `permit`"},
		{"permit (principal, action, resource)\n‸permit (principal, action, resource);", "the `;` that ends the rule of line 1"},
		{`permit ‸(principal, action, resource;`, "never closed"},
		{`permit (principal ‸action, resource);`, "expected `,`"},
		{`permit (principal == ‸?principal, action, resource);`, "only in a macro's body"},
		{cedar(`context.input.path ‸= "/a"`), "expected `==`"},
		{cedar(`context.input.path == ‸“/a”`), "straight double quotes"},
		{cedar(`context.input.path == ‸"/a\q"`), "escapes"},
		{cedar(`context.input.path == ‸&& true`), "expected a value"},
		{"‸# comment\n", "starts with //"},
		{"// caf‸\xe9\n", "not UTF-8"},
		{cedar(`context.input.‸pth == "/a"`), "pth"},
		{cedar(`context.input.operation == Box::FsReadOperation::‸"reed"`), "read_content"},
		{`forbid (principal, action == Box::Action::‸"fs:raed", resource);`, "fs:read"},
		{`forbid (principal, action == nobody::Action::‸"x", resource);`, "nothing declares"},
		{`forbid (principal, action == Box::Action::"shell:exec", resource) when { context.input.‸arg1 == "x" };`, "has NAME"},
		{cedar(`‸Risk::Score(context.input.path) > 3`), "`Risk::Score` is an information provider"},
		{block(`‸Risk::Score(context.input.path) > 3`), "`Risk::Score` is an information provider"},
		{cedar(`‸__dogwood::Block::"0".holds`), "reserved"},

		{cedar(`context.input.path like ‸"/home/ada/x/*"`), `write "~/x/*"`},
		{cedar(`["/a", ‸"/home/ada"].contains(context.input.path)`), `write "~"`},
		{cedar(`context.input.path != ‸"~/x/"`), "ends in a slash"},
		{cedar(`under(‸"./x/")`), "ends in a slash"},
		{cedar(`under(‸"${BOX_NOPE}")`), "unknown folder"},
		{cedar(`never_after_reading(1h, ‸"/home/ada/x")`), `write "~/x"`},
		{permitRead + `when { true }; ‸` + permitRead + `when temporal { formerly within 1h ` + readEvent + `{} };`, "write a forbid"},
		{`@id("a")` + permitAll + `@id(‸"a")` + permitAll, "already used on line 1"},
		{`forbid (principal, action == Box::Action::‸"fs:other", resource);`, "nothing raises"},
		{permitAll + `‸` + permitRead + `when temporal { formerly within 1h ` + readEvent + `{} };`, "write a forbid"},
		{`@‸ask("x")` + permitAll, "belongs on a forbid"},
		{`@‸fleet` + forbidHTTP + `when { rate_limit(1, 1h, ` + httpOK + `) };`, "needs an @id"},
		{`@id("a") @‸fleet` + forbidHTTP + `when { rate_limit(1, run, ` + httpOK + `) };`, "over a length of time"},
		{`@id("a") @‸fleet` + forbidHTTP + `when temporal { count_within(1h, ` + httpOK + `) < 1 };`, "over a length of time"},
		{permitRead + `when { ‸only_after(1h, ` + httpOK + `) };`, "would do the opposite"},
		{forbidRead + `unless { under("/a") && ‸never_after_reading(run, "/b") };`, "when { never_after_reading(...) }"},
		{cedar(`rate_limit(1, 1h, ‸"http:request")`), "the EVENT of rate_limit must be an event"},
		{cedar(`rate_limit(1, 1h, ‸Box::Action::"fs:read")`), "must be an event"},
		{cedar(`rate_limit(1, 1h, ` + readEvent + `{ input.path ‸== "/a" })`), "expected `:`"},
		{cedar(`rate_limit(‸1.5, 1h, ` + httpOK + `)`), "a whole number"},
		{cedar(`rate_limit(1, ‸10min, ` + httpOK + `)`), "s, m, h or d"},
		{cedar(`budget(1, 1h, ‸context.input.port, ` + httpOK + `)`), "such as input.amount"},
		{cedar(`never_after_reading(1h, "/a", ‸"host")`), "a list of one or more hosts"},
		{cedar(`under(‸context.input.path)`), "must be a string"},
		{cedar(`context.input.caller == "a" && context.input.‸path == 1`), "not compatible"},
		{cedar(`context.input.‸path in ["/a"]`), "contains"},
		{cedar(`context.input.path.‸startsWith("/a")`), "not a method"},
		{`forbid (principal, action == ‸"fs:read", resource);`, "expected an entity"},
		{`forbid (principal, action == Action::‸"fs:read", resource);`, "did you mean `Box::Action"},

		{block(`formerly within ‸366d ` + readEvent + `{}`), "at most 365d"},
		{block(`formerly within ‸0s ` + readEvent + `{}`), "positive"},
		{block(`formerly within ‸999999999999999d ` + readEvent + `{}`), "too long"},
		{block(`formerly within ‸1w ` + readEvent + `{}`), "s, m, h or d"},
		{block(`formerly ‸` + readEvent + `{}`), "a window"},
		{block(`formerly within 1h (formerly within ‸run ` + readEvent + `{})`), "inside another"},
		{block(readEvent + `{} ‸|| ` + readEvent + `{}`), "join two blocks"},
		{block(`context.input.path ‸like "/a*"`), "a field's pattern"},
		{block(`‸Box::Action::"fs:read"::done{}`), "unknown event kind"},
		{block(`Box::Action::"fs:read"::request{ ‸output.result: _ }`), "no field `output.result`"},
		{block(readEvent + `{ ‸input: _ }`), "is a record"},
		{block(readEvent + `{ input.path: ‸1 }`), "is a String, and this is a Long"},
		{block(readEvent + `{ input.path: ‸context.input.host }`), "has no `context.input.host`"},
		{block(readEvent + `{ input.path: ‸["/a"] }`), "no arrays"},
		{block(readEvent + `{ input.path: ‸p }`), "not declared"},
		{block(readEvent + `{} && ‸context.input.path == "/a"`), "does not depend on any event"},
		{block(`exists (‸p: String). ` + readEvent + `{}`), "nothing gives `p`"},
		{block(`exists (p: String). !!` + readEvent + `{ input.path: ‸p }`), "no value here"},
		{block(`exists (p: String). ‸p != "/a" && ` + readEvent + `{ input.path: p }`), "no value here"},
		{block(`exists (p: String). ` + readEvent + `{ input.path: ‸p } since within 1h ` + readEvent + `{}`), "left of `since`"},
		{block(`exists (p: Long). ` + readEvent + `{ input.path: ‸p }`), "is a String, and this is a Long"},
		{block(`exists (‸p: Text). ` + readEvent + `{ input.path: p }`), "unknown type"},
		{block(`exists (‸action: String). ` + readEvent + `{ input.path: action }`), "reserved"},
		{block(`exists (t: Timepoint). tp(t) && ‸t > 1`), "takes a Long"},
		{block(`exists (n: Long). n == 1 + ‸_`), "no value to calculate"},
		{block(`exists (t: Long). tp(‸t)`), "takes a Timepoint"},
		{block(`(sum ‸t for (t: Timepoint). where tp(t)) > 1`), "only a Long"},
		{block(`count_within(1h, ` + readEvent + `{}) > ‸9223372036854775808`), "out of range"},
		{block(readEvent + `{ input.path: ‸count_within(1h, ` + readEvent + `{}) }`), "operand of a comparison"},

		{cedar(`!!!!‸!true`), "at most four"},
		{cedar(`‸nope(1)`), "unknown macro `nope`"},
		{cedar(`‸count_within(1h, 1) > 1`), "temporal macro"},
		{cedar(`‸rate_limit(1, 1h)`), "rate_limit(LIMIT, WINDOW, EVENT)"},
		{block(`‸under(".")`), "cannot be used inside"},
		{block(`‸count_within(1h) > 1`), "takes 2 arguments, not 1"},
		{block(`count_within(‸3, ` + readEvent + `{}) > 1`), "expected a window"},
		{block(`‸count_within(1h, ` + readEvent + `{})`), "expected a condition"},
		{block(`sum_within(‸1, 1h, ` + readEvent + `{}) > 1`), "name of a variable"},
		{`def cedar a() { true }; def temporal ‸a() { tp($t) };`, "already defined"},
		{`def cedar ‸count() { true };`, "reserved"},
		{`def cedar a(?x) { ‸?y };`, "not a parameter"},
		{`def cedar a() { true }; def cedar b() { ‸a() };`, "cannot call a macro"},
		{`def temporal b() { ‸count_within(1h, tp($t)) };`, "cannot call a macro"},
		{`def cedar a() { ‸temporal { tp(t) } };`, "cannot hold a temporal block"},
		{`def cedar a() { 1 ‸1 };`, "expected `}`"},
		{`def temporal a(?e) { ?e{ input.path: _ } };` + block(`a(‸!`+readEvent+`{})`), "single match"},
	} {
		if _, err := loadMarked(c[0]); err == nil {
			t.Errorf("%s\nloaded; want %q", c[0], c[1])
		} else {
			checkPlace(t, c[0], err.Error(), c[1])
		}
	}
}

func TestWarnings(t *testing.T) {
	const login = `Box::Action::"shell:spawn"::request{}`
	for _, c := range [][2]string{
		{forbidRead + `when { context.input.operation == Box::FsWriteOperation::‸"symlink" };`, "another action"},
		{forbidRead + `when { context has ‸output };`, "no output yet"},
		{forbidRead + `when { context.input.path like ‸"src/*" };`, "start it with ./"},
		{forbidRead + `when { context.input.path == ‸"./src/*" };`, "only after `like`"},
		{forbidRead + `when { context.input.path == ‸"./../x" };`, "/../"},
		{forbidRead + `when { context.input.path like ‸"/home/*" };`, "misses everything under your home"},
		{forbidRead + `when { under(‸"/") };`, "misses everything under your home"},
		{forbidRead + `when { context.input.path like ‸"*/home/ada/x/*" };`, "not likely to match"},
		{forbidRead + `when temporal { formerly within 1h ` + readEvent + `{ input.path: ‸"/home/ada/x" } };`, `write "~/x"`},
		{forbidRead + `when temporal { formerly within 1h ` + readEvent + `{ input.path: ‸"~/x/" } };`, "ends in a slash"},
		{`forbid (principal, action == Box::Action::"shell:exec", resource) when { context.input.cwd == ‸"/srv/" };`, "ends in a slash"},
		{`forbid (principal, action == Box::Action::"shell:exec", resource) when { context.input.program == ‸"/bin/rm" };`, "program_path"},
		{permitRead + `; ‸permit (principal, action in [Box::Action::"fs:read", Box::Action::"fs:write"], resource) when temporal { formerly within 1h ` + readEvent + `{} };`, "write a forbid"},
		{forbidHTTP + `when { context.input.host == ‸"https://a.com" };`, "no scheme"},
		{forbidHTTP + `when { context.input.host == ‸"A.com" };`, "lower case"},
		{forbidHTTP + `when { context.input.host == ‸"*.a.com" };`, "only after `like`"},
		{forbidHTTP + `when { context.input.method == ‸"post" };`, `"POST"`},
		{forbidHTTP + `when { context.input.path == ‸"/a?b" };`, "no query"},
		{`forbid (principal, action == Box::Action::"mcp:call", resource) when { context.input.server == ‸"bnk" };`, "no MCP server"},
		{`‸forbid (principal == Box::Agent::"other", action, resource);`, "can never match"},
		{`‸permit (principal, action == bank::Action::"pay", resource);`, "grants nothing"},
		{permitRead + `when { under("/a") }; ‸` + permitRead + `unless { never_after(1h, ` + readEvent + `{}) };`, "write a forbid"},
		{`@‸desc("x")` + permitAll, "did you mean @description"},
		{`permit (principal, action, resource) when { action == Box::Action::‸"net:tunnel" };`, "whose scope names"},
		{forbidHTTP + `when temporal { exists (n: Long). ‸formerly within 1h ` + httpOK + `{ input.port: n } && n > context.input.port };`, "constant cost"},

		{permitRead + `when { under(".") }; ‸` + permitRead + `when { context.input.path like "./src/*.go" };`, "policy.dw:1 already covers"},
		{permitRead + `when { context.input.path == "/a" };` + "\n‸" + permitRead + `when { "/a" == context.input.path };`, "policy.dw:1 already covers"},
		{`‸` + permitRead + `when { ["/a/b", "/a"].contains(context.input.path) }; @id("no")` + forbidRead + `when { under("/a") };`, "the forbid no cancels"},
		{forbidRead + `when { only_after(1h, ‸` + login + `) };`, "merely asking"},
		{permitRead + `when temporal { count_within(1h, ‸` + login + `) >= 1 };`, "merely asking"},
		{forbidRead + `unless temporal { !` + readEvent + `{} since within 1h ‸` + login + ` };`, "merely asking"},
	} {
		rules, err := loadMarked(c[0])
		if err != nil {
			t.Error(err)
		} else if warnings := append(rules.Warnings(), rules.Advice()...); len(warnings) != 1 {
			t.Errorf("%s\nwant one warning, got %q", c[0], warnings)
		} else {
			checkPlace(t, c[0], warnings[0], c[1])
		}
	}
}

func TestSoundRulesGetNoWarning(t *testing.T) {
	const attempt = `Box::Action::"fs:read"::request{}`
	for _, text := range []string{
		permitRead + `when { under("./src") };` + permitRead + `when { under("./srcs") };`,
		permitRead + `when { context.input.path like "/a*b" };` + permitRead + `when { context.input.path like "/a*c" };`,
		permitRead + `; @ask` + " " + forbidRead + `;`,
		permitRead + `;` + forbidRead + `when { rate_limit(1, 365d, ` + attempt + `) || never_after(1h, ` + attempt + `) };`,
		permitRead + `when temporal { count_within(1h, ` + attempt + `) < 3 };`,
		forbidHTTP + `when { context.input.path == "/v1/" && context.input.host == "::1" };`,
		forbidRead + `when { context.input.path == "/" || under("${BOX_GIT_DIR}/hooks") || context.input.path like "*.pem" };`,
		`forbid (principal, action in [Box::Action::"fs:other", Box::Action::"fs:read"], resource);`,
		forbidRead + `when { under("/") || under("~") };`,
		`@id("")` + permitRead + `; @id("")` + forbidHTTP + `; @id(" ")` + forbidHTTP + `; @id(" ")` + forbidHTTP + `;`,
		`forbid (principal, action, resource) when { context.input has arg1 } unless { context.input.arg1 == "x" };`,
		`forbid (principal, action, resource) when { action == Box::Action::"fs:read" && under("/a",) };`,
		`forbid (principal, action, resource) unless { Box::Action::"http:request" != action || context.input.port == 443 };`,
		`@destination("x") @flag` + "\n" + permitAll,
		`def cedar under(?x) { ?x };` + forbidRead + `when guardrails { under(true) };`,
	} {
		rules := load(t, text, testOptions())
		if warnings := append(rules.Warnings(), rules.Advice()...); warnings != nil {
			t.Errorf("%s\ngot %q", text, warnings)
		}
	}
}

func TestPathsAreRelativeToTheWorkspace(t *testing.T) {
	options := testOptions()
	options.Workspace = "/srv/a*b"
	b := newBoxWith(t, permitRead+`when { under(".") || context.input.path like "${BOX_DATA}/*" || under("${BOX_GIT_DIR}") };
		permit (principal, action == Box::Action::"shell:spawn", resource) when { [".", "~/x"].contains(context.input.cwd) && context.input has arg1 && context.input.arg1 == "." };`, options)
	b.expect("permitted", read("/srv/a*b/c"))
	b.expect("no_match", read("/srv/a-b/c"))
	b.expect("permitted", read("/var/data/c"))
	b.expect("no_match", read("/c"))
	ls := spawn("ls", ".")
	for cwd, want := range map[string]string{"/srv/a*b": "permitted", "/home/ada/x": "permitted", "/srv": "no_match"} {
		ls.Input.Cwd = cwd
		b.expect(want, ls)
	}
}

func TestAPathComparedInABlockIsRelativeToo(t *testing.T) {
	for _, block := range []string{
		`exists (p: String). formerly within 1h (` + readEvent + `{ input.path: p } && p == "./a")`,
		`formerly within 1h (` + readEvent + `{} && "./b" == context.input.path)`,
	} {
		b := newBox(t, permitAll+`@id("no")`+forbidRead+`when temporal {`+block+`};`)
		b.do(read("~/my project/c"))
		b.expect("permitted", read("~/my project/c"))
		b.do(read("~/my project/a"))
		b.expect("forbidden no", read("~/my project/b"))
	}
}

func TestTheWorkspaceByName(t *testing.T) {
	options := testOptions()
	options.Workspace = "/srv/a*b"
	b := newBoxWith(t, permitRead+`when { under("${BOX_WORKSPACE}/src") };
		permit (principal, action == Box::Action::"shell:spawn", resource) when { context.input.command like "ls ${BOX_WORKSPACE}/*" };`, options)
	for folder, want := range map[string]string{"/srv/a*b": "permitted", "/srv/a-b": "no_match", "${BOX_WORKSPACE}": "no_match"} {
		ls := spawn("ls")
		ls.Input.Command = "ls " + folder + "/c"
		b.expect(want, ls)
		b.expect(want, read(folder+"/src/c"))
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "// é\n@id(\"all\")\n" + permitAll + "@id(\"no\") @description(\"two\nlines\")\n" + forbidRead + "// }\nwhen { context.input.path == \"./café\" };\n"
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "no last newline": strings.TrimSpace(clean), "accents apart": strings.ReplaceAll(clean, "é", "e\u0301"), "tabs": strings.ReplaceAll(clean, ", ", ",\t"),
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
	} {
		b := newBox(t, text)
		if v := b.expect("forbidden no", read("~/my project/café")); v.Description != "two\nlines" {
			t.Errorf("%s: got %q", name, v.Description)
		}
		b.expect("forbidden no", read("~/my project/cafe\u0301"))
		b.expect("permitted", read("~/my project/cafe"))
	}
	if _, err := loadMarked("\xff\xfe/\x00/\x00"); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("UTF-16: got %v", err)
	}
	if _, err := loadMarked("\x1b[2J"); err == nil || strings.Contains(err.Error(), "\x1b") {
		t.Errorf("an escape sequence: got %q", err)
	}
}

func TestAnOverlayOnlyNarrows(t *testing.T) {
	own := Source{Name: "policy.dw", Text: `@id("a")` + permitAll}
	if _, err := Load([]Source{own, {Name: "fleet", Text: permitAll, ForbidOnly: true}}, testOptions()); err == nil {
		t.Error("an overlay's permit loaded")
	}
	overlay := `@id("a")` + forbidRead + `; forbid (principal, action == elsewhere::Action::"x", resource) when { context.input.y };`
	rules, err := Load([]Source{own, {Name: "fleet", Text: overlay, ForbidOnly: true}}, testOptions())
	if err != nil {
		t.Fatal(err)
	}
	(&box{Engine: rules.NewEngine(), t: t}).expect("forbidden a", read("/a"))
}

func TestLimitsJustPastTheirEdge(t *testing.T) {
	variables := func(n int) string {
		var decls, patterns []string
		for i := range n {
			decls, patterns = append(decls, fmt.Sprintf("(v%d: String)", i)), append(patterns, fmt.Sprintf("input.path: v%d", i))
		}
		return "(count for " + strings.Join(decls, ",") + ". where " + readEvent + "{" + strings.Join(patterns, ",") + "}) > 0"
	}
	for want, c := range map[string]struct {
		limit int
		text  func(n int) string
	}{
		"larger than 8 MiB": {syntax.MaxFileBytes, func(n int) string { return strings.Repeat(" ", n) }},
		"brackets nest": {syntax.MaxDepth, func(n int) string {
			return forbidRead + "when {" + strings.Repeat("(", n-1) + "true" + strings.Repeat(")", n-1) + "};"
		}},
		"operators nest": {syntax.MaxDepth, func(n int) string {
			return forbidRead + "when temporal {" + strings.Repeat("!", n) + readEvent + "{} };"
		}},
		"at most 20000 operators;": {syntax.MaxOperators, func(n int) string { return forbidRead + "when { true" + strings.Repeat(" && true", n) + "};" }},
		"at most 20000 operators": {syntax.MaxOperators, func(n int) string {
			return forbidRead + "when temporal { count_within(1h, " + readEvent + "{}) > 1" + strings.Repeat("+1", n) + "};"
		}},
		"at most 365d":          {365, func(n int) string { return fmt.Sprintf("%swhen { never_after(%dd, %s{}) };", forbidRead, n, readEvent) }},
		"at most 256 variables": {256, func(n int) string { return forbidRead + "when temporal {" + variables(n) + "};" }},
	} {
		load(t, c.text(c.limit), testOptions())
		if _, err := loadMarked(c.text(c.limit + 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %.300v", want, err)
		}
	}
	for _, bomb := range []string{
		`def cedar f(?x) { ?x && ?x };` + forbidRead + `when {` + strings.Repeat("f(", 30) + "true" + strings.Repeat(")", 30) + `};`,
		`def temporal f(?x) { ?x && ?x };` + forbidRead + `when temporal {` + strings.Repeat("f(", 30) + readEvent + "{}" + strings.Repeat(")", 30) + `};`,
	} {
		if _, err := loadMarked(bomb); err == nil || !strings.Contains(err.Error(), "expand to more than") {
			t.Errorf("a macro bomb: got %.300v", err)
		}
	}
}

// The manual's table of actions is the vocabulary's.
func TestTheManualNamesEveryField(t *testing.T) {
	manual, err := os.ReadFile("../../docs/policy.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, signature := range vocabulary.Signatures() {
		_, row, _ := strings.Cut(string(manual), "\n| `"+signature.Action+"` |")
		row, _, _ = strings.Cut(row, "\n")
		for _, field := range append(signature.Input, signature.Output...) {
			name := field.Name
			if field.Optional {
				name += "?"
			}
			for _, word := range append([]string{name}, field.Values...) {
				if !strings.Contains(row, "`"+word+"`") && field.Name != "caller" && field.Name != "git_tracking" && field.Name != "result" {
					t.Errorf("the row of %s lacks `%s`", signature.Action, word)
				}
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	examples, _ := filepath.Glob("../../configs/rules/*.dw")
	for _, name := range examples {
		text, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Add(`def temporal f(?e, ?w) { sum $n for ($n: Long). where !?e since within ?w (?e{ input.port: $n }) }; def cedar g(?x) { [?x, 1] };` +
		forbidHTTP + `when { g(2).contains(1) && temporal { f(` + httpOK + `, 1h) * 2 > context.input.port && previous within 1s ` + httpOK + ` } };`)
	f.Fuzz(func(t *testing.T, text string) {
		rules, err := Load([]Source{{Name: "policy.dw", Text: text}}, testOptions())
		if err != nil {
			if !strings.HasPrefix(err.Error(), "policy.dw:") {
				t.Fatalf("a refusal with no place: %v", err)
			}
			return
		}
		rules.Advice()
		b := &box{Engine: rules.NewEngine(), t: t}
		for _, a := range []*vocabulary.Act{read("~/my project/a"), post("slack.com", `{"amount":1}`), spawn("make", "check")} {
			b.end(b.decide(a, Final).Verdict, vocabulary.Response, vocabulary.Output{Status: 200})
			if d := b.decide(a, 0); strings.Contains(d.Verdict.Description, "a fault in the policy engine") {
				t.Fatal(d.Verdict.Description)
			}
			b.restart()
			b.Budgets(b.now)
		}
	})
}
