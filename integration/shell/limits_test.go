package shell_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"boxwood/integration/boxtest"
)

func TestARunawayMeetsALimitAndTheNextCommandWorks(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll), "")
	bystander := strings.TrimSpace(a.want(t, "sleep 600 > /dev/null 2>&1 & echo $!", 0))
	for _, c := range []struct{ script, message string }{
		{"f() { f; }; f", "calls are nested over the limit of 2000"},
		{`x='eval "$x"'; eval "$x"`, "calls are nested over the limit of 2000"},
		{`x='a[${!x}]'; : ${!x}`, "subscripts are nested over the limit of 100"},
		{`printf -v p %500s; x="${p// /(}a[x]${p// /)}"; : $((x))`, "subscripts are nested over the limit of 100"},
		{`printf -v p %300s; o='${u:-' c='}'; x=${p// /$o}'${x@P}'${p// /$c}; : ${x@P}`, "nested over the limit of 50000"},
		{`printf -v p %1001s; eval ": ${p// /{a,}b${p// /\}}"`, "braces are nested over the limit of 1000"},
		{"f() { f | f & }; f; sleep 600", "over the limit of"},
		{"x=0123456789; while :; do x=$x$x; done", "a value is over the limit of 64 MiB"},
		{"x=$(cat /dev/zero)", "a value is over the limit of 64 MiB"},
		{"echo {1..9999}{1..9999}", "words are over the limit of 1048576"},
		{`printf -v x %20000000s; for ((i = 0; ; i++)); do a[i]=$x$i; done`, "memory is over the limit of 1 GiB"},
	} {
		a.want(t, c.script, 137, c.message)
		a.want(t, "kill -0 "+bystander+" && echo next", 0, "next")
	}
	a.want(t, "f() { if (($1 > 1)); then f $(($1 - 1)); else echo bottom; fi; }; f 1999", 0, "bottom")
	a.want(t, "f() { if (($1 > 1)); then f $(($1 - 1)); else echo bottom; fi; }; f 2000", 137)
	a.want(t, `printf -v x %67108864s; echo ${#x}; x+=y; echo past`, 137, "67108864\n")
	a.want(t, `a=({1..1048576}); echo ${#a[@]}; a=({0..1048576}); echo past`, 137, "1048576\n")
	a.want(t, `printf -v p %1000s; eval "set -- ${p// /{a,}b${p// /\}}"; echo $#`, 0, "1001")
	a.want(t, `printf -v p %100000s; x=${p// /@(}a${p// /)}; [[ a == $x ]]`, 1)
	a.want(t, `printf -v p %100000s; export p; timeout 0.2 bash -c '[[ $p == *!(x)*y ]]'`, 124)
	a.want(t, `printf -v x %200000s; eval "echo \$((${x// /(}"`, 2, "nested too deeply")
	a.want(t, `printf -v x %3000000s; echo "$x"`, 126, "Argument list too long")
}

func TestScriptsAndCommandsAtTheirLimits(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	const start = "echo ran #"
	b.Write("largest", start+strings.Repeat("x", 16<<20-len(start)-1)+"\n")
	for name, depth := range map[string]int{"deep": 900, "deeper": 2100} {
		b.Write(name, strings.Repeat("{ ", depth)+"echo ran"+strings.Repeat("; }", depth))
	}
	a := startAgent(b, "")
	for _, route := range []string{"bash largest", ". ./largest"} {
		a.want(t, route, 0, "ran")
		a.want(t, "echo >> largest; ! "+route+" && truncate -s -1 largest", 0, "over the limit of 16 MiB")
	}
	a.want(t, "bash deep", 0, "ran")
	a.want(t, "bash deeper", 2, "nested too deeply")
	a.want(t, `exec 1023> f; echo open; exec 1024> f`, 1, "open", "Bad file descriptor")
	a.want(t, `printf %67108865s`, 1, "width or precision is over the limit")
	a.want(t, `printf -v p %1024s; x="${p// /(}1${p// /)}"; echo $(($x)); echo $((-$x))`, 1, "1\n", "recursion level exceeded")
	a.want(t, `printf -v x %1999998s; : "$x"`, 0)
	a.want(t, `printf -v x %1999999s; : "$x"`, 126, "Argument list too long")
}

func TestWaitRemembersOnlyTheLatestJobs(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll), "")
	a.want(t, `jobs_() { for ((i = 1; i <= $1; i++)); do x=1 & ((i % 1000)) || sleep 0.01; done; }
		exit 3 & old=$!; while kill -0 $old 2>&-; do :; done; jobs_ 8191; exit 7 & kept=$!; jobs_ 8192
		wait $kept; echo "kept $?"; wait $old; echo "old $?"`, 0, "kept 7", "old 127")
}

func TestEndlessOutputIsStopped(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	command := b.Command("box-launch", b.Config, "--", "-c", "cat /dev/zero")
	var stderr strings.Builder
	var output counter
	command.Stdout, command.Stderr = &output, &stderr
	_ = command.Run()
	if command.ProcessState.ExitCode() != 137 || !strings.Contains(stderr.String(), "output is over the limit of 1 GiB") || output > 1<<30 {
		t.Errorf("%v after %d bytes: %s", command.ProcessState, output, &stderr)
	}
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

func TestAThousandCommandsRunAtOnce(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll), "")
	// No job can end before every one has started.
	a.want(t, `exec 3< <(until [ -e go ]; do sleep 0.05; done)
		for i in {1..1000}; do { read <&3; echo $i | cat >> jobs; } & done; touch go; wait; sort -u jobs | wc -l`, 0, "1000")

	var callers sync.WaitGroup
	for i := range 1000 {
		callers.Go(func() { a.want(t, fmt.Sprintf("echo %d | sed 's/$/!/'", i), 0, fmt.Sprint(i, "!")) })
	}
	callers.Wait()
}
