// Package utility lists the commands of the box's shell that are not bash
// builtins. Each reaches files only through the file gate, other commands only
// through the shell, and the network only through the gateway.
package utility

import (
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/text"
)

// Table holds every utility by name.
var Table = map[string]command.Utility{
	"cat":  inBox(text.Cat),
	"cut":  inBox(text.Cut),
	"head": inBox(text.Head),
	"sort": inBox(text.Sort),
	"tail": inBox(text.Tail),
	"tee":  inBox(text.Tee),
	"tr":   inBox(text.Tr),
	"uniq": inBox(text.Uniq),
	"wc":   inBox(text.Wc),
}

// inBox enters a utility that Strands Box has too.
func inBox(run func(*gnu.Program)) command.Utility {
	return command.Utility{Run: gnu.Main(run), InBox: true}
}
