package diff

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
)

type patcher struct {
	*gnu.Program
	options gnu.Options
	target  string // the file that the command line names
	fuzz    int
	output  string // for -o: all that has been patched so far
	saved   map[string]bool
}

// Patch is patch. It asks no questions: it takes the answer that GNU's would by default.
func Patch(p *gnu.Program) {
	p.Trouble = 2
	options, operands := p.Parse("p|strip: R|reverse i|input: d|directory: o|output: N|forward f|force t|batch s|silent|quiet b|backup z|suffix: " +
		"dry-run E|remove-empty-files F|fuzz: l|ignore-whitespace r|reject-file: no-backup-if-mismatch u|unified c|context binary")
	p.Need(operands, 0, 2)
	words := [2]string{"", options.Value("i", "-")}
	copy(words[:], operands)
	if options.Has("d") {
		dir, err := p.Files.Chdir(options.Value("d", ""))
		p.Must(err, "**** Can't change to directory %s", options.Value("d", ""))
		if p.Files = p.Files.In(dir); words[1] != "-" && !strings.HasPrefix(words[1], "/") {
			words[1] = filegate.Join(dir, words[1])
		}
	}
	data, err := p.ReadAll(words[1])
	if err != nil {
		p.Fatalf("**** Can't open patch file %s : %v", p.ShellWord(words[1]), err)
	}
	t := &patcher{Program: p, options: options, target: words[0], fuzz: min(p.Count(options.Value("F", "2"), 0, "fuzz factor"), 100), saved: map[string]bool{}}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if head, _, _ := strings.Cut(text, "\n@@ "); strings.HasSuffix(head, "\r") && !options.Has("binary") {
		t.sayf("(Stripping trailing CRs from patch; use --binary to disable.)\n")
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	reader := &patchReader{Program: p, lines: slices.Collect(strings.Lines(text))}
	var patches []*filePatch
	for f := reader.next(); f != nil; f = reader.next() {
		patches = append(patches, f)
	}
	if len(patches) == 0 && text != "" {
		p.Fatalf("**** Only garbage was found in the patch input.")
	}
	for _, f := range patches {
		if options.Has("R") {
			f.reverse()
		}
		t.patch(f)
	}
}

func (t *patcher) sayf(format string, args ...any) {
	if !t.options.Has("s") {
		t.tellf(format, args...)
	}
}

// tellf is sayf for what -s does not hide.
func (t *patcher) tellf(format string, args ...any) {
	if t.options.Value("o", "") == "-" {
		t.Notef(format, args...)
	} else {
		t.Out.Printf(format, args...)
	}
}

func (t *patcher) skip(f *filePatch, why string) {
	if t.tellf("%s", why); len(f.edits) > 0 {
		t.tellf("%d out of %[1]d hunk%s ignored\n", len(f.edits), plural(len(f.edits)))
	}
	t.Status = max(t.Status, 1)
}

// strip applies -p. It gives "" for a name that is too short or that leads out of the folder.
func (t *patcher) strip(name string) string {
	parts := strings.Split(name, "/")
	count := t.Count(t.options.Value("p", strconv.Itoa(len(parts)-1)), 0, "strip count")
	if name == "/dev/null" || count >= len(parts) {
		return ""
	}
	if name = strings.Join(parts[count:], "/"); strings.HasPrefix(name, "/") || slices.Contains(parts[count:], "..") {
		t.tellf("Ignoring potentially dangerous file name %s\n", t.ShellWord(name))
		return ""
	}
	return name
}

// choose returns the file to read, with its details if it exists, and the one to write.
func (t *patcher) choose(f *filePatch) (source string, info fs.FileInfo, destination string) {
	names := []string{t.target, t.target}
	if t.target == "" {
		names = []string{t.strip(f.names[0]), t.strip(f.names[1])}
	}
	for _, name := range slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return len(a) - len(b) }) {
		if name == "" || f.git != "" && name != names[0] {
			continue
		}
		found, err := t.Files.Lstat(name)
		if err == nil && f.git != "" {
			return name, found, names[1]
		} else if err == nil {
			return name, found, name
		} else if !gnu.IsMissing(err) {
			t.Fatalf("**** Can't open file %s : %v", t.ShellWord(name), err)
		}
	}
	if f.absent[0] || t.target != "" || len(f.edits) == 1 && len(f.edits[0].text(0)) == 0 && f.edits[0].starts[0] == 0 {
		return names[1], nil, names[1]
	}
	return "", nil, ""
}

func (t *patcher) patch(f *filePatch) {
	source, info, destination := t.choose(f)
	switch {
	case source == "" || destination == "":
		t.skip(f, t.explainMissing(f))
		return
	case f.git == "binary" || f.mode == "120000":
		t.skip(f, gnu.Sprintf("File %s: git binary diffs and symbolic links are not supported.\n", t.ShellWord(source)))
		return
	case info != nil && !info.Mode().IsRegular():
		t.skip(f, gnu.Sprintf("File %s is not a regular file -- refusing to patch\n", t.ShellWord(source)))
		return
	case info != nil && info.Size() > 0 && f.absent[0] && !t.options.Has("f"):
		t.skip(f, gnu.Sprintf("The next patch would create the file %s,\nwhich already exists!  %s\n", t.ShellWord(source), t.declining()))
		return
	}
	old, mode := "", 0o666&^t.Umask
	if info != nil {
		old, mode = t.read(source), info.Mode()
	}
	t.sayTitle(f, source, destination)
	a := &application{patcher: t, old: slices.Collect(strings.Lines(old))}
	if len(f.edits) > 0 && !t.options.Has("f") && a.looksReversed(f) {
		t.tellf("%s patch detected!  ", map[bool]string{true: "Unreversed", false: "Reversed (or previously applied)"}[t.options.Has("R")])
		if !t.options.Has("t") || t.options.Has("N") {
			t.tellf("%s\n", t.declining())
			t.reject(f, f.edits, "ignored", destination)
			return
		}
		t.tellf("Assuming -R.\n")
		f.reverse()
		a.inexact = true
	}
	for i, e := range f.edits {
		a.apply(i+1, e)
	}
	if !t.options.Has("dry-run") {
		if t.options.Has("b") || a.inexact && !t.options.Has("no-backup-if-mismatch", "o") {
			t.backUp(source, old, mode)
		}
		t.commit(f, source, destination, a.text(), mode)
	}
	if len(a.rejected) > 0 {
		t.reject(f, a.rejected, "FAILED", destination)
	}
}

func (t *patcher) read(name string) string {
	in, err := t.OpenFile(name)
	t.Must(err, "**** Can't open file %s", name)
	defer in.Close()
	data := in.All()
	t.Must(in.Err, "**** Can't read file %s", name)
	return string(data)
}

func (t *patcher) declining() string {
	if t.options.Has("N") {
		return "Skipping patch."
	}
	return map[bool]string{true: "Ignore", false: "Assume"}[t.options.Has("R")] + " -R? [n] \nApply anyway? [n] \nSkipping patch."
}

func (t *patcher) explainMissing(f *filePatch) string {
	hint, ending := "Perhaps you should have used the -p or --strip option?", "File to patch: \nSkip this patch? [y] \nSkipping patch."
	if t.options.Has("p") {
		hint = "Perhaps you used the wrong -p or --strip option?"
	}
	if t.options.Has("f", "t") {
		ending = "No file to patch.  Skipping patch."
	}
	text := gnu.Sprintf("can't find file to patch at input line %d\n%s\n", f.line, hint)
	if len(f.leading) > 0 {
		const rule = "--------------------------\n"
		text += "The text leading up to this was:\n" + rule + "|" + strings.Join(f.leading, "|") + rule
	}
	return text + ending + "\n"
}

func (t *patcher) sayTitle(f *filePatch, source, destination string) {
	verb, name, origin := "patching", t.options.Value("o", destination), ""
	if t.options.Has("dry-run") {
		verb = "checking"
	}
	if name != source {
		origin = " (" + cmp.Or(map[string]string{"rename": "renamed", "copy": "copied"}[f.git], "read") + " from " + t.ShellWord(source) + ")"
	}
	t.sayf("%s file %s%s\n", verb, t.ShellWord(name), origin)
}

func (t *patcher) write(name, text string, mode fs.FileMode) {
	if dir := gnu.Dir(name); dir != "." && !t.IsDir(dir) {
		t.Must(t.Files.MkdirAll(dir, 0o777), "**** Can't create directory %s", dir)
	}
	t.Must(t.Save(name, mode, strings.NewReader(text)), "**** Can't write file %s", name)
}

func (t *patcher) backUp(name, text string, mode fs.FileMode) {
	if !t.saved[name] {
		t.write(name+t.options.Value("z", ".orig"), text, mode)
	}
	t.saved[name] = true
}

func (t *patcher) commit(f *filePatch, source, destination, text string, mode fs.FileMode) {
	switch output := t.options.Value("o", ""); {
	case output == "-":
		t.Out.Text(text)
	case output != "":
		t.output += text
		t.write(output, t.output, mode)
	case text == "" && (f.absent[1] || t.options.Has("E")):
		t.remove(source)
	default:
		t.write(destination, text, mode)
		if bits, err := strconv.ParseUint(f.mode, 8, 32); err == nil && fs.FileMode(bits).Perm() != mode.Perm() {
			t.Must(t.Files.Chmod(destination, fs.FileMode(bits).Perm()), "**** Can't set permissions of %s", destination)
		}
		if f.git == "rename" && source != destination {
			t.remove(source)
		}
	}
}

// remove deletes a file, and the folders that it leaves empty.
func (t *patcher) remove(name string) {
	t.Must(t.Files.Remove(name), "**** Can't remove file %s", name)
	for dir := gnu.Dir(name); dir != "." && t.target == ""; dir = gnu.Dir(dir) {
		if entries, err := t.Files.List(dir); err != nil || len(entries) > 0 || t.Files.Rmdir(dir) != nil {
			return
		}
	}
}

func (t *patcher) reject(f *filePatch, edits []edit, verb, destination string) {
	t.Status = max(t.Status, 1)
	t.tellf("%d out of %d hunk%s %s", len(edits), len(f.edits), plural(len(f.edits)), verb)
	defer t.tellf("\n")
	name := t.options.Value("r", t.options.Value("o", destination)+".rej")
	if name == "-" || t.options.Has("dry-run") {
		return
	}
	t.tellf(" -- saving rejects to file %s", t.ShellWord(name))
	var text []string
	for side, mark := range []string{"--- ", "+++ "} {
		text = append(text, strings.TrimSuffix(mark+cmp.Or(t.strip(f.names[side]), "/dev/null")+"\t"+f.stamps[side], "\t")+"\n")
	}
	for _, e := range edits {
		span := func(side int) string {
			return firstAndCount([2]int{e.starts[side], e.starts[side] + len(e.text(side))})
		}
		text = append(append(text, "@@ -"+span(0)+" +"+span(1)+" @@"+e.title+"\n"), e.lines...)
	}
	t.write(name, strings.Join(text, ""), 0o666&^t.Umask)
}
