package grep

import (
	"cmp"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/utility/walk"
)

// rgSpecification gives the options that grep has too the names that they have there.
const rgSpecification = "e|regexp: f|file: F|fixed-strings P|pcre2 i|ignore-case S|smart-case case-sensitive|s w|word-regexp x|line-regexp " +
	"v|invert-match n|line-number N|no-line-number H|with-filename no-filename|I no-heading l|files-with-matches files-without-match c|count " +
	"o|only-matching q|quiet m|max-count: A|after-context: B|before-context: C|context: b|byte-offset a|text 0|null no-messages color: " +
	"g|glob: iglob: t|type: T|type-not: hidden|. u|unrestricted no-ignore no-ignore-vcs files follow|L max-depth|d|maxdepth: sort:"

const fileTypes = "c:*.{c,h} cpp:*.{cc,cpp,cxx,h,hh,hpp,hxx} cs:*.cs csharp:*.cs css:*.{css,scss} csv:*.csv docker:*Dockerfile* go:*.go " +
	"html:*.{htm,html,ejs} java:*.{java,jsp,properties} js:*.{js,jsx,mjs,cjs,vue} json:*.json kotlin:*.{kt,kts} lua:*.lua " +
	"make:{[Mm]akefile,GNUmakefile,*.mk} markdown:*.{md,mdx,markdown} md:*.{md,mdx,markdown} php:*.php protobuf:*.proto py:*.{py,pyi} " +
	"python:*.{py,pyi} ruby:{*.rb,*.gemspec,Gemfile,Rakefile} rust:*.rs scala:*.{scala,sbt} sh:*.{sh,bash,zsh} sql:*.sql swift:*.swift " +
	"tf:*.{tf,tfvars} toml:{*.toml,Cargo.lock} ts:*.{ts,tsx,mts,cts} txt:*.txt typescript:*.{ts,tsx,mts,cts} xml:*.xml yaml:*.{yml,yaml}"

// Rg is ripgrep, with the output that it has when that is not a terminal.
func Rg(p *gnu.Program) {
	p.Trouble = 2
	options, names := p.Parse(rgSpecification)
	p.Choose("--sort", options.Value("sort", "path"), "path", "none")
	for i, o := range options {
		options[i].Name = cmp.Or(map[string]string{"files-without-match": "L", "0": "Z", "no-messages": "s", "no-filename": "h"}[o.Name], o.Name)
	}
	p.UTF8 = true
	var patterns []string
	if !options.Has("files") {
		patterns, names = patternsOf(p, options, names)
	}
	g := newGrep(p, options, compileRg(p, options, patterns))
	g.ripgrep, g.numbers = true, options.Last("n", "N") == "n"
	s := newSelection(g)
	defer s.abandon()
	if info, err := p.Stdin.Stat(); len(names) == 0 && !options.Has("files") && err == nil && info.Mode().Type()&^fs.ModeNamedPipe == 0 {
		names = []string{"-"}
	}
	s.searchAll(names)
	g.finish()
}

func compileRg(p *gnu.Program, options gnu.Options, patterns []string) matcher {
	how := regex.Options{Syntax: regex.Fixed, UTF8: true, Word: options.Has("w"), Whole: options.Has("x")}
	switch options.Last("i", "S", "case-sensitive") {
	case "i":
		how.IgnoreCase = true
	case "S":
		how.IgnoreCase = !strings.ContainsFunc(regexp.MustCompile(`\\.`).ReplaceAllString(strings.Join(patterns, ""), ""), unicode.IsUpper)
	}
	if options.Has("F") || len(patterns) == 0 {
		re, _ := p.Compile(how, patterns...)
		if re != nil {
			return re
		}
		p.Fatalf("there are too many patterns")
	}
	return compilePerl(p, how, []string{"(?:" + strings.Join(patterns, ")|(?:") + ")"})
}

// A selection is the files that rg searches.
type selection struct {
	*queue
	globs, types ignoreList
	needsGlob    bool
	needsType    bool
	hidden       bool
	ignoreFiles  []string
	maxDepth     int
	lists        map[*walk.Entry]*ignoreList
	inGit        map[*walk.Entry]bool
}

func newSelection(g *grep) *selection {
	options, unrestricted := g.options, len(g.options.Values("u"))
	s := &selection{queue: g.newQueue(), hidden: options.Has("hidden") || unrestricted > 1, maxDepth: math.MaxInt}
	s.lists, s.inGit, s.globs.strip = map[*walk.Entry]*ignoreList{}, map[*walk.Entry]bool{}, "./"
	if options.Has("max-depth") {
		s.maxDepth = g.Count(options.Value("max-depth", ""), 0, "depth")
	}
	if !options.Has("no-ignore", "u") {
		if s.ignoreFiles = []string{".gitignore", ".ignore", ".rgignore"}; options.Has("no-ignore-vcs") {
			s.ignoreFiles = s.ignoreFiles[1:]
		}
	}
	for _, o := range options {
		switch o.Name {
		case "g", "iglob":
			s.globs.add(o.Value, o.Name == "iglob")
			s.needsGlob = s.needsGlob || !strings.HasPrefix(o.Value, "!")
		case "t", "T":
			_, rest, ok := strings.Cut(" "+fileTypes, " "+o.Value+":")
			if !ok {
				g.Fatalf("unrecognized file type: %s", o.Value)
			}
			s.types.add(map[string]string{"T": "!"}[o.Name]+strings.Fields(rest)[0], false)
			s.needsType = s.needsType || o.Name == "t"
		}
	}
	return s
}

func (s *selection) searchAll(names []string) {
	naming, prefix := s.options.Last("H", "h"), ""
	named := naming == "H" || naming == "" && len(names) > 1
	if len(names) == 0 {
		names, prefix = []string{"."}, "./"
	}
	walker := walk.Walker{Program: s.Program, Links: walk.FollowRoots, Listed: s.readIgnoreFiles, Keep: s.keeps, Fail: s.walkFailure(prefix)}
	if s.options.Has("follow") {
		walker.Links = walk.FollowAll
	}
	walker.Ahead = func(e *walk.Entry) bool { return e.Depth < s.maxDepth }
	walker.Enter = func(e *walk.Entry) bool {
		t := target{path: e.Path, label: strings.TrimPrefix(e.Path, prefix), named: named || e.Depth > 0 && naming != "h", found: e.Depth > 0}
		switch {
		case e.Type.IsDir():
		case s.options.Has("files"):
			s.Out.TextLine(t.label, s.options.Separator("Z"))
			s.selected = true
		default:
			s.add(t)
		}
		return walker.Ahead(e)
	}
	for _, name := range names {
		if !s.searchStream(name, "<stdin>", named) {
			walker.Walk(name)
		}
	}
	s.drain()
}

func (s *selection) keeps(e *walk.Entry) bool {
	isDir := e.Type.IsDir()
	if !isDir && !e.Type.IsRegular() {
		return false
	}
	if r := s.globs.match(e.Path, isDir); r != nil || s.needsGlob && !isDir {
		return r != nil && !r.negated
	}
	ignored := s.lists[e.Parent].match(e.Path, isDir)
	if ignored != nil && !ignored.negated {
		return false
	}
	if r := s.types.match(e.Name, false); !isDir && (r != nil || s.needsType) {
		return r != nil && !r.negated
	}
	return s.hidden || e.Name[0] != '.' || ignored != nil
}

func (s *selection) readIgnoreFiles(dir *walk.Entry, entries []filegate.Entry) {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e filegate.Entry) bool { return e.Name == name })
	}
	strip, above := strings.TrimSuffix(dir.Path, "/")+"/", s.lists[dir.Parent]
	if s.inGit[dir] = s.inGit[dir.Parent] || has(".git"); dir.Parent == nil && !s.inGit[dir] && s.ignoreFiles != nil {
		above, s.inGit[dir] = s.listsAbove(dir.Path, strip)
	}
	s.lists[dir] = s.load(&ignoreList{strip: strip, parent: above}, dir.Path, func(name string) bool {
		return has(name) && (s.inGit[dir] || name != ".gitignore")
	})
}

// listsAbove returns the rules of the directories between a root and the top of its
// git repository, if it is in one. It climbs no higher than the policy lets it look.
func (s *selection) listsAbove(root, strip string) (list *ignoreList, inGit bool) {
	resolved, err := s.Files.Realpath(root, true)
	var dirs []string
	for dir := resolved; dir != "/" && (err == nil && dirs == nil || gnu.IsMissing(err)); dirs = append(dirs, dir) {
		dir = path.Dir(dir)
		_, err = s.Files.Lstat(path.Join(dir, ".git"))
	}
	if err != nil {
		return nil, false
	}
	for _, dir := range slices.Backward(dirs) {
		prefix := strings.TrimPrefix(resolved[len(dir):], "/") + "/"
		list = s.load(&ignoreList{strip: strip, prefix: prefix, parent: list}, dir, func(string) bool { return true })
	}
	return list, true
}

// load fills a list from a directory's ignore files, and returns its parent if there are no rules.
func (s *selection) load(list *ignoreList, dir string, wanted func(name string) bool) *ignoreList {
	for _, name := range s.ignoreFiles {
		if !wanted(name) {
			continue
		}
		data, err := s.ReadAll(filegate.Join(dir, name))
		if list.addFile(string(data)); gnu.IsDenial(err) {
			s.Warnf("%s: %v", filegate.Join(dir, name), err)
		}
	}
	if len(list.rules) == 0 {
		return list.parent
	}
	return list
}
