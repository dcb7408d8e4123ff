// Package utility_test checks, through real boxes, that no utility frees a file from its rules.
package utility_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

const secret = "4815162342\n"

// guard forbids actions on what is under vault/. Names and details may still be seen.
func guard(actions ...string) string {
	policy := boxtest.PermitAll
	for _, action := range actions {
		content := ""
		if action == "read" {
			content = ` && context.input.operation == Box::FsReadOperation::"read_content"`
		}
		policy += fmt.Sprintf(`@id("guarded_%s") @description("Not the vault.") forbid (principal, action == Box::Action::"fs:%[1]s", resource)
			when { context.input.path like "*/vault/*"%s };`+"\n", action, content)
	}
	return policy
}

// eachIn runs every command in a folder of its own, where $d names the subfolder
// given, and returns the output of each, which ends with its status.
func eachIn(b *boxtest.Box, d string, commands []string) []string {
	script := "d=" + d + "\n"
	for i, command := range commands {
		b.Write(fmt.Sprintf("%s%d/%[1]s/f", d, i), secret)
		b.Write(fmt.Sprintf("%s%d/other", d, i), "other\n")
		script += fmt.Sprintf("(cd %s%d; %s\n) 2>&1; printf 'status %%d\\0' $?\n", d, i, command)
	}
	return strings.Split(b.Sh(script).Want(0).Stdout, "\x00")
}

func isDenied(output string) bool {
	return strings.Contains(output, "[policy: guarded_") && strings.Contains(output, "]: Not the vault.")
}

func TestAForbiddenReadGivesThePolicysTextAndNoContent(t *testing.T) {
	t.Parallel()
	commands := []string{
		"cat $d/f", "head $d/f", "tail $d/f", "grep -s . $d/f", "grep -rs . .", "echo 4815162342 | grep -f $d/f", "sed -n p $d/f", `sed "r $d/f" other`, `sed "R $d/f" other`,
		"awk 1 $d/f", `awk -v f=$d/f 'BEGIN { getline x < f; print x }'`, "jq . $d/f", "jq -nr --rawfile x $d/f '$x'", "sort $d/f", "uniq $d/f", "cut -c1- $d/f",
		"paste $d/f", "comm $d/f other", "join -a1 $d/f other", "nl $d/f", "tac $d/f", "fold $d/f", "column $d/f", "expand $d/f", "shuf $d/f", "strings $d/f",
		"diff $d/f other", "mkdir e; diff -rN $d e", "xargs -a $d/f", "dd if=$d/f", "split $d/f; cat x*", "cp $d/f c; cat c", "cp -r $d c; cat c/f", "cp -l $d/f c; cat c",
		"ln $d/f c; cat c", "ln -s $d/f c; cat c", "install $d/f c; cat c", "tar cf t $d; tar xOf t", "ln -s $d l; tar chf t l; tar xOf t", "gzip -c $d/f | zcat",
		"base64 $d/f | base64 -d", "xxd $d/f | xxd -r", "rev $d/f | rev", "patch -o - $d/f <<< $'0a1\n> x'",
	}
	b := boxtest.New(t, guard("read"))
	permitted, forbidden := eachIn(b, "shelf", commands), eachIn(b, "vault", commands)
	for i, command := range commands {
		if !strings.Contains(permitted[i], secret) {
			t.Errorf("%s, when permitted: %q", command, permitted[i])
		}
		if strings.Contains(forbidden[i], secret) || !isDenied(forbidden[i]) {
			t.Errorf("%s, when forbidden: %q", command, forbidden[i])
		}
	}
}

func TestAForbiddenChangeGivesThePolicysTextAndLeavesTheFile(t *testing.T) {
	t.Parallel()
	commands := []string{
		"tee $d/f < other", "sed -i d $d/f", `sed "w $d/f" other`, `awk -v f=$d/f '{ print > f }' other`, "awk -i inplace 0 $d/f", "sort -o $d/f other", "uniq other $d/f",
		"shuf -o $d/f other", "find other -fprint $d/f", "cp -f other $d/f", "cp -b other $d/f", "mv other $d/f", "mv $d/f moved", "ln -sf other $d/f", "install other $d/f",
		"rm -f $d/f", "rm -rf $d", "find $d -type f -delete", "unlink $d/f", "truncate -s0 $d/f", "dd if=other of=$d/f", "gzip $d/f", "xxd other $d/f",
		"diff $d/f other | patch $d/f", "tar cf $d/f other", "tar cf t --transform s,other,$d/f, other; tar xf t", "ln -s $d l; tar cf t --transform s,other,l/f, other; tar xf t",
		"tar cf t --remove-files $d/f",
	}
	b := boxtest.New(t, guard("write", "delete", "move"))
	permitted, forbidden := eachIn(b, "shelf", commands), eachIn(b, "vault", commands)
	for i, command := range commands {
		if after, _ := os.ReadFile(b.Path(fmt.Sprintf("shelf%d/shelf/f", i))); string(after) == secret || !strings.HasSuffix(permitted[i], "status 0") {
			t.Errorf("%s, when permitted: %q", command, permitted[i])
		}
		if b.Read(fmt.Sprintf("vault%d/vault/f", i)) != secret || !isDenied(forbidden[i]) || strings.HasSuffix(forbidden[i], "status 0") {
			t.Errorf("%s, when forbidden: %q", command, forbidden[i])
		}
	}
}

func TestARecursiveRemovalIsDecidedWhole(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, guard("delete"))
	files := []string{"first/f", "tree/a", "tree/vault/f", "tree/z"}
	for _, name := range files {
		b.Write(name, secret)
	}
	b.Sh("rm -rf first tree").Want(1, "Not the vault.")
	for _, name := range files {
		if !b.Exists(name) {
			t.Errorf("%s was removed", name)
		}
	}
	if b.Sh("rm -rf first tree/a").Want(0); b.Exists("first") || b.Exists("tree/a") {
		t.Error("a permitted removal left its files")
	}
}

func TestEditingInPlaceNeedsOnlyAPermitToWrite(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, guard("delete", "move"))
	b.Write("vault/f", "a\n")
	b.Sh(`sed -i.bak s/a/b/ vault/f && echo c | diff vault/f - | patch vault/f && cat vault/f vault/f.bak`).Want(0, "c\na\n")
}

func TestNoClobberSparesAFileThatItMayNotSee(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("hidden") forbid (principal, action == Box::Action::"fs:read", resource) when { context.input.path like "*/vault/*" };`)
	b.Write("vault/f", secret)
	b.Write("other", "other\n")
	if b.Sh("cp -n other vault/f || mv -n other vault/f").Want(1, "[policy: hidden]"); b.Read("vault/f") != secret {
		t.Error("the file was replaced")
	}
}

func TestAnArchiveReachesNothingOutsideItsFolder(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, guard("read"))
	b.Write("vault/f", secret)
	b.Write("out/keep", "")
	var tarred, zipped bytes.Buffer
	tarWriter, zipWriter := tar.NewWriter(&tarred), zip.NewWriter(&zipped)
	for _, h := range []*tar.Header{
		{Name: "good"}, {Name: "../climbed"}, {Name: b.Path("absolute")},
		{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/through"},
		{Name: "out", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "out/linked", Typeflag: tar.TypeSymlink, Linkname: "x"},
		{Name: "hard", Typeflag: tar.TypeLink, Linkname: "../vault/f"}, {Name: "near", Typeflag: tar.TypeLink, Linkname: "vault/f"},
	} {
		h.Mode = 0o644
		boxtest.Must(t, tarWriter.WriteHeader(h))
		zipHeader := &zip.FileHeader{Name: h.Name}
		zipHeader.SetMode(h.FileInfo().Mode())
		entry, err := zipWriter.CreateHeader(zipHeader)
		boxtest.Must(t, err)
		_, _ = entry.Write([]byte(h.Linkname))
	}
	boxtest.Must(t, tarWriter.Close())
	boxtest.Must(t, zipWriter.Close())
	b.Write("a.tar", tarred.String())
	b.Write("a.zip", zipped.String())
	result := b.Sh("mkdir t; tar -xf a.tar -C t; unzip -q a.zip -d z; tar -xf a.tar near; cat t/hard t/near near; :").Want(0, "Member name contains '..'", "Not the vault.")
	if strings.Contains(result.Stdout, secret) || !b.Exists("t/good") || !b.Exists("z/good") {
		t.Errorf("got %s", result)
	}
	for _, name := range []string{"climbed", "absolute", "through", "linked", "near"} {
		if b.Exists(name) {
			t.Errorf("%s was made", name)
		}
	}
}

func TestCurlShowsADenialWhereverTheBodyGoes(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`@id("no_http") forbid (principal, action == Box::Action::"http:request", resource);`)
	origin := b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") }))
	b.Sh("curl -sf "+origin.URL).Want(22, "[policy: no_http]")
	b.Sh("curl -so /dev/null -w '%{http_code}' "+origin.URL).Want(0, "[policy: no_http]", "403")
}
