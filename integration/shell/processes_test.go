package shell_test

import (
	"testing"

	"boxwood/integration/boxtest"
)

// The machine's own ps and pkill would see other processes, so these are not compared with them.
func TestProcessesAreListedAndSignalledByGroup(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll), "")
	const start = `count() { until [ $(pgrep -cx sleep) = $1 ]; do :; done; }; exec < /dev/null; `
	for script, want := range map[string]string{
		`sleep 600 & count 1; ps -o comm= -p $!; ps -p$! -oargs=; [ $(ps -o ppid= -p $!) = $$ ] && echo child; kill $!`:                    "sleep\nsleep 600\nchild\n",
		`sleep 600 & count 1; ps aux --sort=-%mem | awk "\$2 == $! {print \$11}"; ps -ef | awk "\$2 == $! {print \$8}"; kill $!`:           "sleep\nsleep\n",
		`ps -p 1 -o pid,stat; echo $?; ps -o nosuch 2> /dev/null; echo $?`:                                                                 "    PID STAT\n1\n1\n",
		`sleep 600 & a=$!; sleep 601 & count 2; [ $(pgrep -d, sleep) = $a,$! ] && pkill --signal KILL -n sleep; wait $!; echo $?; kill $a`: "137\n",
		`sleep 600 & a=$!; setsid sh -c 'sleep 601 & sleep 602' & count 3; kill -- -$!; count 1; ps -o args= -p $a; kill $a`:               "sleep 600\n",
		`set -m; (sleep 600 & sleep 601) & count 2; kill %1; count 0; echo alive`:                                                          "alive\n",
		`setsid -f sleep 600; sleep 601 & count 2; trap '' TERM; kill 0; count 1; pgrep -a sleep | cut -d' ' -f2-; pkill sleep`:            "sleep 600\n",
	} {
		if got := a.want(t, start+script+"; count 0", 0); got != want {
			t.Errorf("%s\n got: %q\nwant: %q", script, got, want)
		}
	}
}
