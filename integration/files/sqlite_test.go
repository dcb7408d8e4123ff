package files

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// Each party holds a database open with a committed row, while each other one tries to write.
func TestADatabaseInWALModeIsOpenOnOneSideOfAMountAtATime(t *testing.T) {
	t.Parallel()
	boxtest.NeedGate(t)
	b, sqlite := boxtest.New(t, boxtest.PermitAll), boxtest.Program(t, "sqlite3")
	twin := b.Home + "/twin"
	boxtest.WriteProgram(t, twin, []byte(b.Read(sqlite)))
	b.Configure(`command = ["bash"]` + tool("one", sqlite, "") + tool("two", twin, ""))
	host := func(args ...string) *boxtest.Process {
		command := exec.Command(sqlite, append([]string{"db"}, args...)...)
		command.Dir = b.Workspace
		return boxtest.Start(t, command)
	}
	const insert = "insert into t values(1); select 'rows ' || count(*) from t;"
	wantLocked := func(result boxtest.Result) {
		t.Helper()
		if result.Status == 0 || !strings.Contains(result.Stderr, "database is locked") {
			t.Fatal(result)
		}
	}

	// The tool comes to WAL mode itself. Its own other processes share the database.
	p := b.Start("-c", fmt.Sprintf(`
		{ echo "pragma journal_mode=wal; create table t(n); %[3]s"; read -r; } | %[1]s db | {
			read -r; read -r; %[2]s db %[3]q; %[1]s db %[3]q; cat; }`, sqlite, twin, insert))
	p.Await("rows 2")
	p.Await("database is locked")
	wantLocked(host(insert).Wait())
	p.Send("")
	p.Wait().Want(0)

	p = host()
	p.Send(insert)
	p.Await("rows 3")
	wantLocked(b.Sh(fmt.Sprintf("%s db %q", sqlite, insert)))
	p.Send(".quit")
	p.Wait().Want(0)

	// A claim ends with its program, also a killed one, and the mount sees what others wrote meanwhile.
	b.Sh(fmt.Sprintf(`for n in 1 2 3; do %[1]s db %[3]q; %[2]s db %[3]q; done
		mkfifo "$TMPDIR/done"; { echo %[3]q; sleep 600; } | %[1]s db >"$TMPDIR/done" &
		head -1 "$TMPDIR/done"; kill %%1; %[2]s -cmd '.timeout 60000' db %[3]q`, sqlite, twin, insert)).Want(0, "rows 11")
	host("select count(*) from t; pragma integrity_check").Wait().Want(0, "11\nok\n")
}
