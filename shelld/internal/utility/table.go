// Package utility lists the commands of the box's shell that are not bash
// builtins. Each reaches files only through the file gate, other commands only
// through the shell, and the network only through the gateway.
package utility

import (
	"slices"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/archive"
	"boxwood/shelld/internal/utility/awk"
	"boxwood/shelld/internal/utility/calculate"
	"boxwood/shelld/internal/utility/curl"
	"boxwood/shelld/internal/utility/diff"
	"boxwood/shelld/internal/utility/encode"
	"boxwood/shelld/internal/utility/files"
	"boxwood/shelld/internal/utility/find"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/grep"
	"boxwood/shelld/internal/utility/jq"
	"boxwood/shelld/internal/utility/sed"
	"boxwood/shelld/internal/utility/system"
	"boxwood/shelld/internal/utility/text"
)

// Table holds every utility by name.
var Table = map[string]command.Utility{
	"arch":      added(system.Arch),
	"awk":       added(awk.Awk),
	"base32":    added(encode.Base32),
	"base64":    added(encode.Base64),
	"basename":  added(files.Basename),
	"bc":        added(calculate.Bc),
	"cat":       inBox(text.Cat),
	"chgrp":     added(files.Chgrp),
	"chmod":     inBox(files.Chmod),
	"chown":     added(files.Chown),
	"cksum":     added(encode.Cksum),
	"cmp":       added(diff.Cmp),
	"column":    added(text.Column),
	"comm":      added(text.Comm),
	"cp":        inBox(files.Cp),
	"curl":      inBox(curl.Curl),
	"cut":       inBox(text.Cut),
	"date":      added(system.Date),
	"dd":        added(files.Dd),
	"df":        standIn(files.Df),
	"diff":      added(diff.Diff),
	"dirname":   added(files.Dirname),
	"du":        added(files.Du),
	"egrep":     added(grep.With("-E")),
	"env":       added(system.Env),
	"envsubst":  added(text.Envsubst),
	"expand":    added(text.Expand),
	"expr":      added(calculate.Expr),
	"fgrep":     added(grep.With("-F")),
	"file":      standIn(encode.File),
	"find":      inBox(find.Find),
	"flock":     added(system.Flock),
	"fmt":       standIn(text.Fmt),
	"fold":      added(text.Fold),
	"gawk":      added(awk.Awk),
	"getconf":   standIn(system.Getconf),
	"getopt":    added(system.Getopt),
	"grep":      inBox(grep.Grep),
	"gunzip":    added(archive.Gunzip),
	"gzip":      added(archive.Gzip),
	"head":      inBox(text.Head),
	"hexdump":   added(encode.Hexdump),
	"hostname":  added(system.Hostname),
	"iconv":     standIn(encode.Iconv),
	"id":        added(system.ID),
	"install":   added(files.Install),
	"join":      added(text.Join),
	"jq":        inBox(jq.Jq),
	"ln":        inBox(files.Ln),
	"ls":        inBox(files.Ls),
	"md5sum":    added(encode.Digest("MD5")),
	"mkdir":     inBox(files.Mkdir),
	"mkfifo":    added(files.Mkfifo),
	"mktemp":    inBox(files.Mktemp),
	"mv":        inBox(files.Mv),
	"nl":        added(text.Nl),
	"nproc":     added(system.Nproc),
	"numfmt":    added(text.Numfmt),
	"od":        added(encode.Od),
	"paste":     added(text.Paste),
	"patch":     added(diff.Patch),
	"printenv":  added(system.Printenv),
	"readlink":  inBox(files.Readlink),
	"realpath":  added(files.Realpath),
	"rev":       added(text.Rev),
	"rg":        added(grep.Rg),
	"rm":        inBox(files.Rm),
	"rmdir":     inBox(files.Rmdir),
	"sed":       inBox(sed.Sed),
	"seq":       added(text.Seq),
	"sha1sum":   added(encode.Digest("SHA1")),
	"sha224sum": added(encode.Digest("SHA224")),
	"sha256sum": added(encode.Digest("SHA256")),
	"sha384sum": added(encode.Digest("SHA384")),
	"sha512sum": added(encode.Digest("SHA512")),
	"shuf":      added(text.Shuf),
	"sleep":     added(system.Sleep),
	"sort":      inBox(text.Sort),
	"split":     added(text.Split),
	"stat":      added(files.Stat),
	"strings":   added(encode.Strings),
	"sync":      added(files.Sync),
	"tac":       added(text.Tac),
	"tail":      inBox(text.Tail),
	"tar":       added(archive.Tar),
	"tee":       inBox(text.Tee),
	"timeout":   added(system.Timeout),
	"touch":     inBox(files.Touch),
	"tr":        inBox(text.Tr),
	"tree":      added(files.Tree),
	"truncate":  added(files.Truncate),
	"tsort":     added(text.Tsort),
	"tty":       added(system.Tty),
	"uname":     added(system.Uname),
	"unexpand":  added(text.Unexpand),
	"uniq":      inBox(text.Uniq),
	"unlink":    added(files.Unlink),
	"unzip":     added(archive.Unzip),
	"wc":        inBox(text.Wc),
	"which":     added(system.Which),
	"whoami":    added(system.Whoami),
	"xargs":     inBox(find.Xargs),
	"xxd":       added(encode.Xxd),
	"yes":       added(text.Yes),
	"zcat":      added(archive.Zcat),
	"zgrep":     added(grep.Zgrep),
}

// inBox enters a utility that Strands Box has too.
func inBox(run func(*gnu.Program)) command.Utility {
	return command.Utility{Run: gnu.Main(run), InBox: true}
}

// added enters a utility that a tool table of the same name replaces.
func added(run func(*gnu.Program)) command.Utility { return command.Utility{Run: gnu.Main(run)} }

// SecondTry is in the environment of a stand-in that has offered its place once.
const SecondTry = "BOX_STAND_IN=1"

// standIn enters a utility that does less than the machine's own program. It first
// runs that program's path, which the shell leads back here only where it may not run.
func standIn(run func(*gnu.Program)) command.Utility {
	own := gnu.Main(run)
	return command.Utility{Run: func(c *command.Call) int {
		if slices.Contains(c.Env, SecondTry) {
			return own(c)
		}
		return c.Run(c.Context, command.Child{
			Args: append([]string{"/usr/bin/" + c.Args[0]}, c.Args[1:]...), Env: append(slices.Clip(c.Env), SecondTry),
		})
	}}
}
