// Package utility lists the commands of the box's shell that are not bash
// builtins. Each reaches files only through the file gate, other commands only
// through the shell, and the network only through the gateway.
package utility

import (
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/curl"
	"boxwood/shelld/internal/utility/files"
	"boxwood/shelld/internal/utility/find"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/grep"
	"boxwood/shelld/internal/utility/jq"
	"boxwood/shelld/internal/utility/sed"
	"boxwood/shelld/internal/utility/text"
)

// Table holds every utility by name.
var Table = map[string]command.Utility{
	"basename": added(files.Basename),
	"cat":      inBox(text.Cat),
	"chmod":    inBox(files.Chmod),
	"cp":       inBox(files.Cp),
	"curl":     inBox(curl.Curl),
	"cut":      inBox(text.Cut),
	"dd":       added(files.Dd),
	"dirname":  added(files.Dirname),
	"du":       added(files.Du),
	"egrep":    added(grep.With("-E")),
	"fgrep":    added(grep.With("-F")),
	"find":     inBox(find.Find),
	"grep":     inBox(grep.Grep),
	"head":     inBox(text.Head),
	"install":  added(files.Install),
	"jq":       inBox(jq.Jq),
	"ln":       inBox(files.Ln),
	"ls":       inBox(files.Ls),
	"mkdir":    inBox(files.Mkdir),
	"mkfifo":   added(files.Mkfifo),
	"mktemp":   inBox(files.Mktemp),
	"mv":       inBox(files.Mv),
	"readlink": inBox(files.Readlink),
	"realpath": added(files.Realpath),
	"rm":       inBox(files.Rm),
	"rmdir":    inBox(files.Rmdir),
	"sed":      inBox(sed.Sed),
	"sort":     inBox(text.Sort),
	"stat":     added(files.Stat),
	"tail":     inBox(text.Tail),
	"tee":      inBox(text.Tee),
	"touch":    inBox(files.Touch),
	"tr":       inBox(text.Tr),
	"tree":     added(files.Tree),
	"truncate": added(files.Truncate),
	"uniq":     inBox(text.Uniq),
	"unlink":   added(files.Unlink),
	"wc":       inBox(text.Wc),
	"xargs":    inBox(find.Xargs),
}

// inBox enters a utility that Strands Box has too.
func inBox(run func(*gnu.Program)) command.Utility {
	return command.Utility{Run: gnu.Main(run), InBox: true}
}

// added enters a utility that a tool table of the same name replaces.
func added(run func(*gnu.Program)) command.Utility { return command.Utility{Run: gnu.Main(run)} }
