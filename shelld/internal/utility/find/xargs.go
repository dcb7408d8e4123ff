package find

import (
	"bufio"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// maxParallel bounds -P, and is what -P 0 means.
const maxParallel = 256

// Xargs is xargs.
func Xargs(p *gnu.Program) {
	options, template := p.Parse("+ 0|null a|arg-file: d|delimiter: E: e|eof? I: i|replace? L: l|max-lines? n|max-args: " +
		"P|max-procs: r|no-run-if-empty s|max-chars: t|verbose x|exit")
	if len(template) == 0 {
		template = []string{"echo"}
	}
	number := func(name, otherwise string, least int) int {
		text := options.Value(name, otherwise)
		n, err := strconv.Atoi(text)
		if err != nil {
			p.Usagef("invalid number %q for -%s option", text, name)
		} else if n < least {
			p.Usagef("value %s for -%s option should be >= %d", text, name, least)
		}
		return n
	}
	in, err := p.OpenInput(options.Value("a", "-"))
	p.Must(err, "Cannot open input file %s", options.Value("a", "-"))
	defer in.Finish()
	items := newItemReader(p, options, in)
	pool := &pool{Program: p, slots: make(chan struct{}, min(cmp.Or(number("P", "1", 0), maxParallel), maxParallel)), verbose: options.Has("t"), keepsStdin: options.Has("a")}
	defer pool.finish()

	mode := options.Last("I", "i", "L", "l", "n")
	if replacing := options.Last("I", "i"); mode == replacing && mode != "" || replacing != "" && mode == "n" && number("n", "", 1) == 1 {
		items.wholeLines = true
		for item, _, ok := items.next(); ok; item, _, ok = items.next() {
			args := slices.Clone(template)
			for i := 1; i < len(args); i++ {
				args[i] = strings.ReplaceAll(args[i], options.Value(replacing, "{}"), item)
			}
			pool.start(args)
		}
		return
	}
	limit := maxCommand
	if mode != "" {
		limit = number(mode, "1", 1)
	}
	room := number("s", strconv.Itoa(maxCommand), 1) - len(strings.Join(template, " ")) - 1
	var batch []string
	count, size := 0, 0
	flush := func() {
		pool.start(slices.Concat(template, batch))
		batch, count, size = nil, 0, 0
	}
	for item, endsLine, ok := items.next(); ok; item, endsLine, ok = items.next() {
		if size+len(item) >= room && len(batch) > 0 && (mode == "" || !options.Has("x")) {
			flush()
		}
		if batch, size = append(batch, item), size+len(item)+1; size > room {
			p.Fatalf("argument line too long")
		}
		if endsLine || mode == "n" {
			count++
		}
		if count == limit {
			flush()
		}
	}
	if len(batch) > 0 || !pool.started && !options.Has("r") && items.fault == "" {
		flush()
	}
}

type itemReader struct {
	*gnu.Program
	source     *bufio.Reader
	delimiter  int // negative when blanks separate, and quotes count
	wholeLines bool
	stopWord   string
	stopped    bool
	fault      string
}

func newItemReader(p *gnu.Program, options gnu.Options, in *gnu.Input) *itemReader {
	r := &itemReader{Program: p, source: bufio.NewReader(in), delimiter: -1, stopWord: options.Value(options.Last("E", "e"), "")}
	switch text := options.Value("d", ""); {
	case options.Last("0", "d") == "0":
		r.delimiter = 0
	case len(text) == 1:
		r.delimiter = int(text[0])
	case options.Has("d"):
		escape, ok := strings.CutPrefix(text, `\`)
		b, size := gnu.Unescape(escape)
		if size == 0 {
			b, size = regex.Escape([]byte(escape), regex.Awk)
		}
		if r.delimiter = int(b); !ok || size != len(escape) {
			p.Fatalf("Invalid input delimiter specification %s: the delimiter must be either a single character or an escape sequence starting with \\.", text)
		}
	}
	return r
}

func (r *itemReader) next() (_ string, endsLine, ok bool) {
	var item []byte
	var quote byte
	for !r.stopped {
		c, err := r.source.ReadByte()
		r.stopped = err != nil
		switch {
		case len(item) > maxCommand:
			r.Fatalf("argument line too long")
		case quote != 0 && (r.stopped || c == '\n'):
			r.fault = map[byte]string{'"': "double", '\'': "single"}[quote]
			r.Failf("unmatched %s quote; by default quotes are special to xargs unless you use the -0 option", r.fault)
			r.stopped, ok = true, false
		case r.stopped:
		case int(c) == r.delimiter:
			return string(item), true, true
		case r.delimiter >= 0 || quote != 0 && c != quote:
			item, ok = append(item, c), true
		case c == '"' || c == '\'':
			quote, ok = quote^c, true
		case c == '\\':
			if c, err = r.source.ReadByte(); err == nil {
				item, ok = append(item, c), true
			}
		case c != '\n' && !gnu.IsBlank(c) || c != '\n' && r.wholeLines && ok:
			item, ok = append(item, c), true
		case ok:
			r.stopped = r.stopWord != "" && string(item) == r.stopWord
			return string(item), c == '\n', !r.stopped
		}
	}
	return string(item), true, ok && (r.stopWord == "" || string(item) != r.stopWord)
}

// A pool runs commands, so many at a time, and works out the exit status.
type pool struct {
	*gnu.Program
	slots               chan struct{}
	verbose, keepsStdin bool
	started             bool
	running             sync.WaitGroup

	mutex   sync.Mutex
	status  int // above 123, it stops xargs
	message string
}

func (p *pool) start(args []string) {
	p.slots <- struct{}{}
	p.mutex.Lock()
	stop := p.status > 123
	p.mutex.Unlock()
	if p.CheckAlive(); stop {
		p.Exit(p.Status)
	}
	if p.started = true; p.verbose {
		words := make([]string, len(args))
		for i, arg := range args {
			words[i] = p.ShellWord(arg)
		}
		p.Notef("%s\n", strings.Join(words, " "))
	}
	child := command.Child{Args: args}
	if !p.keepsStdin {
		child.Stdin = strings.NewReader("")
	}
	p.running.Go(func() {
		p.record(args[0], p.Run(p.Context, child))
		<-p.slots
	})
}

func (p *pool) record(name string, status int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case status == 0 || p.status > 123:
	case status == 255:
		p.status, p.message = 124, name+": exited with status 255; aborting"
	case status == 128+13:
		p.status, p.message = 125, name+": terminated by signal 13"
	case status == 126 || status == 127 && len(p.LookPath(name)) == 0:
		p.status = status
	default:
		p.status = 123
	}
}

func (p *pool) finish() {
	if p.running.Wait(); p.message != "" {
		p.Warnf("%s", p.message)
	}
	p.Status = cmp.Or(p.status, p.Status)
}
