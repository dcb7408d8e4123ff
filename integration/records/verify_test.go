package records_test

import (
	"crypto/ed25519"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/chain"
)

func TestVerifyNamesTheFirstRecordThatWasTamperedWith(t *testing.T) {
	b := newBox(t)
	b.CLI("verify").Want(1, "no history")
	b.Sh("cat .env; cat notes").Want(0)
	b.Sh("true").Want(0)
	for _, file := range []string{recordsFile(b), firstSegment(b)} {
		intact := b.Read(file)
		lines := slices.Collect(strings.Lines(intact))
		i := slices.IndexFunc(lines, func(line string) bool {
			return strings.Contains(line, "project/.env") && strings.Contains(line, "forbidden")
		})
		n, last := strconv.Itoa(i+1), strconv.Itoa(len(lines))
		for want, tampered := range map[string][]string{
			n + " was changed":     slices.Concat(lines[:i], []string{strings.ReplaceAll(lines[i], "forbidden", "permitted")}, lines[i+1:]),
			n + " was removed":     slices.Concat(lines[:i], lines[i+1:]),
			n + " is out of order": slices.Concat(lines[:i], []string{lines[i+1], lines[i]}, lines[i+2:]),
			n + " was cut off":     lines[:i],
			last + " was cut off":  lines[:len(lines)-1],
			"1 was removed":        lines[1:],
			"1 was cut off":        nil,
		} {
			b.Write(file, strings.Join(tampered, ""))
			b.CLI("verify").Want(1, filepath.Base(file)+":", "record "+want)
		}
		boxtest.Must(t, os.Remove(file))
		b.CLI("verify", "--json").Want(1, `"problem":"was cut off"`)
		b.Write(file, intact)
		b.CLI("verify").Want(0)
	}
}

func TestRecordsPutBackToAnEarlierCopyAreCaught(t *testing.T) {
	b := newBox(t)
	b.Sh("true").Want(0)
	seal := filepath.Join(filepath.Dir(firstSegment(b)), "records.seal")
	earlier, earlierSeal := b.Records(), b.Read(seal)
	b.Sh("cat .env").Want(1)
	b.Write(recordsFile(b), earlier)
	b.Write(seal, earlierSeal)
	b.CLI("verify").Want(1, "records.jsonl", "was cut off")
}

func TestTheOperatorsKeySignsAndStaysFromTheAgent(t *testing.T) {
	b := newBox(t)
	b.Sh("true").Want(0)
	own, operators := filepath.Join(b.Home, "own.pub"), filepath.Join(b.Home, "operator.pub")
	b.Write(own, b.CLI("verify", "--print-key").Want(0).Stdout)

	public, private, _ := ed25519.GenerateKey(nil)
	b.Write(operators, string(chain.Keys{public}.PEM()))
	b.Write("audit.key", "not a key")
	b.Configure("command = [\"bash\"]\n[history]\nsigning_key = \"<WORKSPACE>/audit.key\"")
	b.Sh("true").Want(1, "history.signing_key", "openssl genpkey")
	b.Write("audit.key", string(chain.PrivatePEM(private)))
	b.CLI("verify").Want(1, "not by history.signing_key")
	b.Sh("true").Want(0)
	if result := b.Sh("cat notes audit.key").Want(1, "hello"); strings.Contains(result.Stdout, "PRIVATE") {
		t.Fatal("the agent read the signing key")
	}

	b.CLI("verify").Want(0)
	b.CLI("verify", "--key", own, "--key", operators).Want(0)
	b.CLI("verify", "--key", own).Want(1, "not trusted")
	b.CLI("verify", "--key", operators).Want(1, "not trusted")
	bundle := filepath.Join(b.Home, "bundle.jsonl")
	b.CLI("export", "--run", "last", "-o", bundle).Want(0)
	boxtest.Must(t, os.RemoveAll(b.Dir))
	b.CLI("verify", "--key", operators, bundle).Want(0)
	b.CLI("verify", "--key", own, bundle).Want(1, "not trusted")
}

func TestOldRecordsArePrunedAndTheRestVerifies(t *testing.T) {
	b := newBox(t)
	fillLongAgo(b, 3000)
	s := b.Session("[history]\nmax_age = \"7d\"")
	boxtest.Eventually(t, "the old segments go", func() bool { return !b.Exists(firstSegment(b)) })
	s.Do("cat notes").Want(0)
	s.Wait().Want(0)
	bundle := filepath.Join(b.Home, "bundle.jsonl")
	b.CLI("export", "--since", "1h", "-o", bundle).Want(0, "Wrote records 3001 to")
	b.CLI("verify", bundle).Want(0)
	b.CLI("verify").Want(0, "(3001 to")
}

// Until policyd has found where the run starts, it has everything kept.
func TestAWindowOverTheRunDoesNotKeepEarlierRuns(t *testing.T) {
	b := newBox(t)
	fillLongAgo(b, 3000)
	b.SetPolicy(guarded + `forbid (principal, action == Box::Action::"fs:delete", resource) when { never_after_reading(run, "./notes") };`)
	s := b.Session("[history]\nmax_age = \"7d\"")
	s.Do("cat notes").Want(0)
	boxtest.Eventually(t, "the old segments go", func() bool { return s.Do("true").Status == 0 && !b.Exists(firstSegment(b)) })
	s.Do("rm notes").Want(1, "policy denied")
}

func TestAKilledBoxVerifiesAndItsRecordsCatchUp(t *testing.T) {
	b := newBox(t)
	s := b.Session("")
	s.Do("touch before-historyd").Want(0)
	b.Signal("historyd", syscall.SIGKILL)
	boxtest.Eventually(t, "historyd is back", func() bool { return s.Do("true").Status == 0 })
	s.Do("touch before-launcher").Want(0)
	boxtest.Must(t, s.Process.Process.Kill())
	s.Wait()
	b.CLI("verify").Want(0)

	b.Configure(`command = ["bash"]`)
	b.Sh("true").Want(0)
	for _, name := range []string{"before-historyd", "before-launcher"} {
		one(t, logs(t, b.Records()), "process.command_args", "[touch "+name+"]")
	}
	if result := b.CLI("verify").Want(0); strings.Contains(result.Stdout, "not signed") {
		t.Error(result)
	}
}
