package system

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"boxwood/shelld/internal/utility/gnu"
)

func kernel(p *gnu.Program) map[string]string {
	var u unix.Utsname
	p.Must(unix.Uname(&u), "cannot get system name")
	text := unix.ByteSliceToString
	system := strings.Replace(text(u.Sysname[:]), "Linux", "GNU/Linux", 1)
	return map[string]string{
		"s": text(u.Sysname[:]), "n": text(u.Nodename[:]), "r": text(u.Release[:]), "v": text(u.Version[:]), "m": text(u.Machine[:]),
		"p": "unknown", "i": "unknown", "o": system,
	}
}

// Uname is uname.
func Uname(p *gnu.Program) {
	options, operands := p.Parse("a|all s|kernel-name n|nodename r|kernel-release v|kernel-version m|machine p|processor i|hardware-platform o|operating-system")
	p.Need(operands, 0, 0)
	var words []string
	facts := kernel(p)
	for name := range strings.SplitSeq("snrvmpio", "") {
		if options.Has(name) || options.Has("a") && facts[name] != "unknown" || len(options) == 0 && name == "s" {
			words = append(words, facts[name])
		}
	}
	p.Out.TextLine(strings.Join(words, " "), '\n')
}

// Arch is arch.
func Arch(p *gnu.Program) {
	_, operands := p.Parse("")
	p.Need(operands, 0, 0)
	p.Out.TextLine(kernel(p)["m"], '\n')
}

// Hostname is hostname. It does not set the name.
func Hostname(p *gnu.Program) {
	options, operands := p.Parse("s|short f|fqdn")
	p.Need(operands, 0, 0)
	name := kernel(p)["n"]
	if options.Has("s") {
		name, _, _ = strings.Cut(name, ".")
	}
	p.Out.TextLine(name, '\n')
}

// Nproc is nproc.
func Nproc(p *gnu.Program) {
	options, operands := p.Parse("all ignore:")
	p.Need(operands, 0, 0)
	p.Out.Printf("%d\n", max(1, runtime.NumCPU()-p.Count(options.Value("ignore", "0"), 0, "number")))
}

// Whoami is whoami.
func Whoami(p *gnu.Program) {
	_, operands := p.Parse("")
	p.Need(operands, 0, 0)
	p.Out.TextLine(gnu.UserName(uint32(os.Geteuid())), '\n')
}

// ID is id, for the box's own user.
func ID(p *gnu.Program) {
	options, operands := p.Parse("g|group G|groups n|name r|real u|user")
	user, groups := os.Geteuid(), []int{os.Getegid()}
	if p.Need(operands, 0, 1); len(operands) == 1 && operands[0] != gnu.UserName(uint32(user)) {
		p.Fatalf("%s: no such user", p.Cite(operands[0]))
	}
	others, _ := os.Getgroups()
	for _, group := range others {
		if !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	only := options.Last("g", "G", "u")
	spell := func(nameOf func(uint32) string, separator string, ids ...int) string {
		words := make([]string, len(ids))
		for i, id := range ids {
			switch words[i] = strconv.Itoa(id); {
			case options.Has("n"):
				words[i] = nameOf(uint32(id))
			case only == "" && nameOf(uint32(id)) != words[i]:
				words[i] += "(" + nameOf(uint32(id)) + ")"
			}
		}
		return strings.Join(words, separator)
	}
	switch {
	case only == "u":
		p.Out.TextLine(spell(gnu.UserName, "", user), '\n')
	case only == "g":
		p.Out.TextLine(spell(gnu.GroupName, "", groups[0]), '\n')
	case only == "G":
		p.Out.TextLine(spell(gnu.GroupName, " ", groups...), '\n')
	case len(options) > 0:
		p.Fatalf("cannot print only names or real IDs in default format")
	default:
		p.Out.Printf("uid=%s gid=%s groups=%s\n", spell(gnu.UserName, "", user), spell(gnu.GroupName, "", groups[0]), spell(gnu.GroupName, ",", groups...))
	}
}

// Tty is tty. A terminal's device has no other name in the box.
func Tty(p *gnu.Program) {
	p.Trouble = 2
	options, operands := p.Parse("s|silent|quiet")
	p.Need(operands, 0, 0)
	answer := "/dev/stdin"
	if !p.Stdin.IsTerminal() {
		answer, p.Status = "not a tty", 1
	}
	if !options.Has("s") {
		p.Out.TextLine(answer, '\n')
	}
}

// Getconf is getconf, for what build scripts ask of the machine.
func Getconf(p *gnu.Program) {
	p.Trouble = 2
	_, operands := p.Parse("")
	p.Need(operands, 1, 1)
	values := map[string]int{
		"_NPROCESSORS_ONLN": runtime.NumCPU(), "_NPROCESSORS_CONF": runtime.NumCPU(),
		"PAGESIZE": os.Getpagesize(), "PAGE_SIZE": os.Getpagesize(), "LONG_BIT": strconv.IntSize,
	}
	value, ok := values[operands[0]]
	if !ok {
		p.Fatalf("Unrecognized variable `%s'; this getconf knows %s", operands[0], strings.Join(slices.Sorted(maps.Keys(values)), ", "))
	}
	p.Out.Printf("%d\n", value)
}
