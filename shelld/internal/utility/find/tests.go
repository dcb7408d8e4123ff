package find

import (
	"cmp"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/utility/walk"
)

// Each of these methods reads one family of primaries, and returns nil for a word of another.

func (f *finder) setting(word string) test {
	depth := func() int {
		text := f.argument(word)
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			f.Fatalf("Expected a positive decimal integer argument to %s, but got %s", word, f.Cite(text))
		}
		return int(n)
	}
	switch word {
	case "-maxdepth":
		f.maxDepth = depth()
	case "-mindepth":
		f.minDepth = depth()
	case "-depth", "-d":
		f.depthFirst = true
	case "-xdev", "-mount":
		f.oneDevice = true
	case "-follow":
		f.walker.Links = walk.FollowAll
	case "-daystart":
		year, month, day := f.now.In(calendar.Zone(f.Program)).Date()
		f.now = time.Date(year, month, day+1, 0, 0, 0, 0, calendar.Zone(f.Program))
	case "-regextype":
		switch name := f.argument(word); strings.TrimPrefix(name, "posix-") {
		case "extended", "egrep", "awk", "gnu-awk":
			f.syntax = regex.Extended
		case "basic", "sed", "ed", "grep":
			f.syntax = regex.Basic
		case "emacs", "findutils-default":
			f.syntax = regex.Emacs
		default:
			f.Fatalf("Unknown regular expression type %s", f.Cite(name))
		}
	case "-false":
		return func(*walk.Entry) bool { return false }
	case "-true", "-noleaf", "-nowarn":
	default:
		return nil
	}
	return always
}

func (f *finder) nameTest(word string) test {
	how := regex.Options{UTF8: f.UTF8, IgnoreCase: strings.HasPrefix(word, "-i"), Syntax: f.syntax, Whole: true}
	switch word {
	case "-name", "-iname":
		re := regex.Glob(how, f.argument(word))
		return func(e *walk.Entry) bool { return re.MatchString(e.Name) }
	case "-path", "-ipath", "-wholename", "-iwholename":
		re := regex.Glob(how, f.argument(word))
		return func(e *walk.Entry) bool { return re.MatchString(e.Path) }
	case "-lname", "-ilname":
		re := regex.Glob(how, f.argument(word))
		return f.asking(func(e *walk.Entry) bool { return e.Type == fs.ModeSymlink && re.MatchString(f.target(e)) })
	case "-regex", "-iregex":
		pattern := f.argument(word)
		re, err := f.Compile(how, pattern)
		if err != nil {
			f.Fatalf("failed to compile regular expression '%s': %s", pattern, err.Error())
		}
		return func(e *walk.Entry) bool { return re.MatchString(e.Path) }
	case "-type":
		letters := f.typeLetters(word)
		return func(e *walk.Entry) bool { return strings.IndexByte(letters, gnu.KindOf(e.Type).Letter) >= 0 }
	case "-xtype":
		letters := f.typeLetters(word)
		return f.asking(func(e *walk.Entry) bool { return strings.IndexByte(letters, f.targetLetter(e, 'l')) >= 0 })
	}
	return nil
}

func (f *finder) typeLetters(word string) string {
	letters := f.argument(word)
	for letter := range strings.SplitSeq(letters, ",") {
		if len(letter) > 1 {
			f.Fatalf("Must separate multiple arguments to %s using: ','", word)
		}
		if letter == "" || !strings.Contains("bcdpfls", letter) {
			f.Fatalf("Unknown argument to %s: %s", word, letter)
		}
	}
	return letters
}

func (f *finder) target(e *walk.Entry) string {
	if e.Type != fs.ModeSymlink {
		return ""
	}
	target, err := f.Files.Readlink(e.Path)
	if err != nil {
		f.fail(e, err)
	}
	return target
}

// targetLetter returns the type of what an entry leads to, or broken.
func (f *finder) targetLetter(e *walk.Entry, broken byte) byte {
	if e.Type != fs.ModeSymlink {
		return gnu.KindOf(e.Type).Letter
	}
	info, err := f.Files.Stat(e.Path)
	if gnu.IsDenial(err) { // not known to be broken, so not for -xtype l -delete
		f.fail(e, err)
		return '?'
	}
	if err != nil {
		return broken
	}
	return gnu.KindOf(info.Mode()).Letter
}

// comparison reads +N, -N or N, and returns 1, -1 or 0 with the number.
func (f *finder) comparison(word, text string) (sign int, n float64) {
	digits := strings.TrimLeft(text, "+-")
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil || len(text)-len(digits) > 1 || gnu.NumberPrefix(digits) != digits {
		f.Fatalf("invalid argument `%s' to `%s'", text, word)
	}
	return map[byte]int{'+': 1, '-': -1}[text[0]], n
}

func (f *finder) counted(word, text string, measure func(fs.FileInfo) float64) test {
	sign, n := f.comparison(word, text)
	return f.described(func(info fs.FileInfo) bool { return cmp.Compare(measure(info), n) == sign })
}

func (f *finder) detailTest(word string) test {
	switch word {
	case "-size":
		text, unit := f.argument(word), 512.0
		if digits := strings.TrimRight(text, "cwbkMG"); len(digits) == len(text)-1 {
			text, unit = digits, map[byte]float64{'c': 1, 'w': 2, 'b': 512, 'k': 1 << 10, 'M': 1 << 20, 'G': 1 << 30}[text[len(digits)]]
		}
		return f.counted(word, text, func(info fs.FileInfo) float64 { return math.Ceil(float64(info.Size()) / unit) })
	case "-links", "-inum", "-uid", "-gid":
		return f.counted(word, f.argument(word), func(info fs.FileInfo) float64 {
			inode := gnu.InodeOf(info)
			return float64(map[string]uint64{"-links": inode.Links, "-inum": inode.Number, "-uid": uint64(inode.User), "-gid": uint64(inode.Group)}[word])
		})
	case "-user", "-group":
		name := f.argument(word)
		return f.described(func(info fs.FileInfo) bool {
			id, nameOf := gnu.InodeOf(info).User, gnu.UserName
			if word == "-group" {
				id, nameOf = gnu.InodeOf(info).Group, gnu.GroupName
			}
			return name == nameOf(id) || name == strconv.Itoa(int(id))
		})
	case "-samefile":
		other := f.reference(f.argument(word))
		return f.described(func(info fs.FileInfo) bool { return filegate.SameFile(info, other) })
	case "-perm":
		return f.permissions(f.argument(word))
	case "-readable", "-writable", "-executable":
		mode := map[byte]uint32{'r': filegate.Readable, 'w': filegate.Writable, 'e': filegate.Executable}[word[1]]
		return f.asking(func(e *walk.Entry) bool { return f.Files.Access(e.Path, mode) == nil })
	case "-empty":
		return f.asking(f.isEmpty)
	}
	return nil
}

func (f *finder) isEmpty(e *walk.Entry) bool {
	if e.Type.IsDir() {
		entries, err := f.Files.List(e.Path)
		if err != nil {
			f.fail(e, err)
		}
		return err == nil && len(entries) == 0
	}
	if !e.Type.IsRegular() {
		return false
	}
	info := f.info(e)
	return info != nil && info.Size() == 0
}

func (f *finder) reference(name string) os.FileInfo {
	info, err := f.Stat(name, f.walker.Links != walk.FollowNone)
	if err != nil {
		f.Fatalf("%s: %v", f.Cite(name), err)
	}
	return info
}

func (f *finder) permissions(text string) test {
	mode, ok := gnu.ChangeMode(strings.TrimLeft(text, "-/"), 0, 0)
	if !ok {
		f.Fatalf("invalid mode %s", f.Cite(text))
	}
	wanted := gnu.Bits(mode)
	return f.described(func(info fs.FileInfo) bool {
		switch bits := gnu.Bits(info.Mode()); text[0] {
		case '-':
			return bits&wanted == wanted
		case '/':
			return bits&wanted != 0 || wanted == 0
		default:
			return bits == wanted
		}
	})
}

// timeOf returns the time that a letter names: a, c or m, in either case.
func timeOf(info fs.FileInfo, letter byte) time.Time {
	switch letter | 0x20 {
	case 'a':
		return gnu.InodeOf(info).Accessed
	case 'c':
		return gnu.InodeOf(info).Changed
	}
	return info.ModTime()
}

func (f *finder) timeTest(word string) test {
	switch now := f.now; word {
	case "-atime", "-ctime", "-mtime":
		sign, n := f.comparison(word, f.argument(word))
		return f.described(func(info fs.FileInfo) bool { return within(now.Sub(timeOf(info, word[1])).Hours()/24, n, n+1, n, sign) })
	case "-amin", "-cmin", "-mmin":
		sign, n := f.comparison(word, f.argument(word))
		return f.described(func(info fs.FileInfo) bool { return within(now.Sub(timeOf(info, word[1])).Minutes(), n-1, n, n, sign) })
	case "-newer":
		return f.newer('m', 'm', f.argument(word))
	case "-anewer", "-cnewer":
		return f.newer(word[1], 'm', f.argument(word))
	}
	if letters, ok := strings.CutPrefix(word, "-newer"); ok && len(letters) == 2 && letters[0] != 't' && strings.Trim(letters, "acmt") == "" {
		return f.newer(letters[0], letters[1], f.argument(word))
	}
	return nil
}

// within compares an age with +N (above high), -N (below under) or N (from low to high).
func within(age, low, high, under float64, sign int) bool {
	return sign > 0 && age >= high || sign < 0 && age < under || sign == 0 && low <= age && age < high
}

func (f *finder) newer(own, other byte, reference string) test {
	var moment time.Time
	if other == 't' {
		moment = calendar.MustParse(f.Program, reference)
	} else {
		moment = timeOf(f.reference(reference), other)
	}
	return f.described(func(info fs.FileInfo) bool { return timeOf(info, own).After(moment) })
}
