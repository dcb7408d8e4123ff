package shell_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// everyWayToAFile names a file in each builtin and expansion that can take one,
// and in the utilities that wrap a library or walk a tree.
const everyWayToAFile = `
type -a ls nosuch; command -v d/run; hash cat; pwd -P; (cd d; cd -P ../link); pushd d; popd; CDPATH=. cd d; cd "$OLDPWD"
. ./f; source f; bash f; d/run; echo * d/*/ ~/project/?; compgen -f; [ -r f ] && [[ -L link && f -nt d ]]; test -s f
read < f; mapfile < f; echo "$(<f)" > new; exec 3<> f 4>> f; cat <(echo a) /dev/fd/3 - <<< b; echo c > >(cat); cat <<EOF
$(set -C; echo > exclusive)
EOF
printf '%(%F)T'; date -r f; ls -lR; find . -newer f -exec cat {} +; grep -r x .; du .; stat f; realpath link; readlink link
sed -i s/a/b/ f; sed 'r f
w written' f; awk '{ getline line < "f"; print > "printed" }' f; sort -o sorted f; jq -n --rawfile x f '$x'; jq -n 'import "m" as m; 1'
cp -r d copy; mv copy moved; ln f hard; ln -s f soft; chmod +x f; touch f; mkdir -p a/b; mktemp; truncate -s 9 f; dd if=f of=g
tar czf t.tgz d; tar xzf t.tgz; gzip -k f; diff -ru d moved; diff -u /dev/null f | patch patched; split f; rm -r moved; wait; echo finished`

var (
	tracedCall = regexp.MustCompile(`(?m)^\d+<shelld> +(\w+)\((.*)\) += (.*)$`)
	openedPath = regexp.MustCompile(`^\d+<(/[^<>]*)`)
	// One name in a folder that the gate holds, and no link followed.
	entryOfFolder = regexp.MustCompile(`^\d+<[^<>]*>, "[^"/]*", .*AT_SYMLINK_NOFOLLOW$`)
	// The time zones and the names of users are the system's public data.
	systemData = regexp.MustCompile(`"(/etc/(localtime|passwd|group)|/usr/share/zoneinfo/[^"]*)"`)
)

// traceShell gives the calls on paths that shelld makes once it serves: name, arguments and result.
func traceShell(t *testing.T, policy string) (b *boxtest.Box, calls [][]string) {
	b = boxtest.New(t, policy)
	b.Write("f", ": x\n")
	b.Write("d/sub/x", "x\n")
	boxtest.WriteProgram(t, b.Path("d/run"), []byte("#!/bin/sh\n:\n"))
	boxtest.Must(t, os.Symlink("d", b.Path("link")))
	log := filepath.Join(b.Home, "../trace")
	command := exec.Command(boxtest.Program(t, "strace"), "-f", "-qq", "-y", "--decode-pids=comm", "--seccomp-bpf", "-o", log, "-s", "4096",
		"-e", "trace=%file,getdents64,accept4", "-e", "status=successful,failed", "-e", "signal=none",
		boxtest.Bin(t, "box-launch"), b.Config, "--", "-c", everyWayToAFile)
	command.Dir, command.Env = b.Workspace, b.Env
	boxtest.Start(t, command).Wait().Want(0, "finished")
	serving := false
	for _, match := range tracedCall.FindAllStringSubmatch(b.Read(log), -1) {
		if match[1] == "accept4" {
			serving = true
		} else if serving && !systemData.MatchString(match[2]) {
			calls = append(calls, match[1:])
		}
	}
	if len(calls) < 50 {
		t.Fatalf("the trace holds only %q", calls)
	}
	return b, calls
}

// onlyResolves reports whether a call is one with which the gate finds what a name means.
func onlyResolves(name, arguments string) bool {
	return strings.HasPrefix(name, "openat") && strings.Contains(arguments, "O_PATH") || name == "readlinkat" ||
		strings.HasPrefix(name, "faccessat") && strings.Contains(arguments, "X_OK") ||
		strings.Contains(name, "fstatat") && entryOfFolder.MatchString(arguments)
}

func TestWithNoPermitTheShellOnlyResolvesNames(t *testing.T) {
	t.Parallel()
	_, calls := traceShell(t, boxtest.PermitAll+`forbid (principal, action in [Box::Action::"fs:read", Box::Action::"fs:write",
		Box::Action::"fs:delete", Box::Action::"fs:move"], resource);`)
	for _, call := range calls {
		if !onlyResolves(call[0], call[1]) {
			t.Errorf("around the gate: %q", call)
		}
	}
}

func TestEveryFileThatTheShellOpensIsRecorded(t *testing.T) {
	t.Parallel()
	b, calls := traceShell(t, boxtest.PermitAll)
	records, opened := b.Records(), 0
	for _, call := range calls {
		name, arguments := call[0], call[1]
		if onlyResolves(name, arguments) {
			continue
		}
		// The gate acts through a folder's descriptor, or else refuses every link on the way.
		if strings.HasPrefix(name, "exec") || !strings.Contains(arguments, "RESOLVE_NO_SYMLINKS") && !openedPath.MatchString(arguments) &&
			name != "symlinkat" && !strings.Contains(arguments, `"/dev/null"`) {
			t.Errorf("around the gate: %q", call)
		}
		if match := openedPath.FindStringSubmatch(call[2]); match != nil {
			if opened++; !strings.Contains(records, `"`+strings.Replace(match[1], b.Home, "~", 1)+`"`) {
				t.Errorf("not recorded: %q", call)
			}
		}
	}
	if opened < 50 {
		t.Errorf("only %d files were opened", opened)
	}
}
