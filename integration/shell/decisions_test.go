package shell_test

import (
	"net/http"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func TestEveryRouteToACommandIsDecided(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll+`
@id("no_touch") @description("Not that one.") forbid (principal, action == Box::Action::"shell:exec", resource)
when { context.input.program == "touch" && context.input has arg1 && context.input.arg1 == "forbidden" };`), "")
	for _, route := range []string{
		`touch $f`, `/bin/touch $f`, `/usr/bin/touch $f`, `c=tou; ${c}ch $f`, `command touch $f`, `builtin command touch $f`, `exec touch $f`,
		`: $(touch $f)`, ": `touch $f`", `cat <(touch $f)`, `eval 'touch $f'`, `g() { touch $f; }; g`, `touch $f & wait`, `: | touch $f`,
		`echo 'touch $f' > s; . ./s`, `echo 'touch $f' > s; chmod +x s; ./s`, `echo 'touch $f' | sh`, `bash -c 'touch $f'`,
		`trap 'touch $f' EXIT`, `shopt -s expand_aliases; alias t=touch; eval t $f`, `x='a[$(touch $f)]'; : $((x))`, `PS4='$(touch $f)'; set -x; :`,
		"cat <<E\n$(touch $f)\nE", `coproc touch $f; wait`, `time touch $f`, `nohup touch $f`, `env touch $f`, `timeout 60 touch $f`,
		`echo $f | xargs touch`, `find . -maxdepth 0 -exec touch $f ';'`, `awk 'BEGIN { system("touch $f") }'`,
		`awk 'BEGIN { print "" | "touch $f" }'`, `g() { touch $f; }; export -f g; bash -c g`,
	} {
		a.want(t, "export f=permitted; ("+route+"\n); rm permitted", 0)
		a.want(t, "export f=forbidden; ("+route+"\n); :", 0, "policy denied this operation on 'touch' [policy: no_touch]: Not that one.")
		if a.Exists("forbidden") {
			t.Fatalf("%s ran a forbidden command", route)
		}
	}
	a.want(t, "touch forbidden", 126)
}

func TestARuleReadsACommandsStatus(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll+`
@id("check_first") forbid (principal, action == Box::Action::"shell:exec", resource)
when { context.input.program == "mkdir" }
unless temporal { formerly within 1h Box::Action::"shell:exec"::response{ input.program: "grep", input.cwd: ".", output.status: 0 } };`), "")
	a.want(t, "echo a | grep b; mkdir d", 126, "check_first")
	a.want(t, "echo a | grep a; mkdir d", 0)
}

func TestRecordsLeaveOutExpandedArguments(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write("token", "hunter2")
	b.Sh(`echo written "$(cat token)" > /dev/null; xargs echo < token > /dev/null`).Want(0)
	if records := b.Records(); !strings.Contains(records, `"written"`) || strings.Contains(records, "hunter2") {
		t.Errorf("the records are:\n%s", records)
	}
}

func TestCurlGoesThroughTheGateway(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`
@id("not_private") forbid (principal, action == Box::Action::"http:request", resource) when { context.input.path == "/private" };`)
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = w.Write([]byte("served")); r.URL.Path == "/private" {
			t.Error("a forbidden request reached the server")
		}
	}))
	b.Sh("curl -s "+origin.URL+"/open; curl -s "+origin.URL+"/private; :").Want(0, "served", "[policy: not_private]")
}

func TestTheAgentsOwnScriptNeedsNoPermit(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, `permit (principal, action == Box::Action::"shell:exec", resource);`)
	for _, name := range []string{"hooks/granted.sh", "other.sh"} {
		b.Write(name, `echo "$0 ran with $1"; bash "$0"`)
	}
	b.Configure("command = [\"bash\"]\nfilesystem.read = [\"<WORKSPACE>/hooks\"]")
	b.Run("-e", "hooks/granted.sh", "x").Want(126, "hooks/granted.sh ran with x", "[default-deny]")
	if result := b.Run("other.sh").Want(126, "[default-deny]"); result.Stdout != "" {
		t.Error(result)
	}
}

func TestAScriptSavedOnWindowsRuns(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	boxtest.WriteProgram(t, b.Path("mon script é.sh"), []byte("\uFEFF#!/bin/bash\r\nx=é\r\ncat <<E\r\n[$x]\r\nE\r\n"))
	b.Sh(`./mon*.sh; . ./mon*.sh`).Want(0, "[é]\n[é]\n")
}

func TestAScriptMeetsTheRulesOnRunningIt(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll+`
@id("no_spawn") forbid (principal, action == Box::Action::"shell:spawn", resource) when { context.input.program_path == "./no_spawn" };
@id("no_exec") forbid (principal, action == Box::Action::"fs:read", resource)
when { context.input.path == "./no_exec" && context.input.operation == Box::FsReadOperation::"exec" };
@id("checked") forbid (principal, action == Box::Action::"shell:exec", resource) when { context.input.program == "mkdir" }
unless temporal { formerly within 1h Box::Action::"shell:spawn"::response{ input.program: like "*check", output.status: 0 } };`), "")
	a.want(t, `printf '#!/bin/sh\ntouch ran\n' | tee no_spawn no_exec check; chmod +x *`, 0)
	for _, route := range []string{"./$s", "PATH=$PWD $s", "ln -sf $s link; ./link", "env ./$s", `echo "#!./$s" > outer; chmod +x outer; ./outer`} {
		for _, script := range []string{"no_spawn", "no_exec"} {
			if a.want(t, "s="+script+"; "+route, 126, "[policy: "+script+"]"); a.Exists("ran") {
				t.Fatalf("%s ran %s", route, script)
			}
		}
	}
	a.want(t, "PATH=$PWD check && rm ran && mkdir d", 126, "[policy: checked]")
	a.want(t, "./check && rm ran && mkdir d", 0)
}
