package shell_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"boxwood/integration/boxtest"
	"boxwood/integration/shellcase"
	"boxwood/services/filegate/gatetest"
	"boxwood/services/vocabulary"
	"boxwood/shelld/internal/escape"
)

type generator struct{ *rand.Rand }

func (g generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) some(most int, choices ...string) (text string) {
	for range g.IntN(most + 1) {
		text += g.one(choices...)
	}
	return text
}

func (g generator) expression(depth int) string {
	switch choice := g.IntN(8); {
	case depth == 0 || choice == 0:
		return g.one("0", "1", "2", "7", "010", "0x1f", "a", "b", "a++", "--b", "v[1]")
	case choice == 1:
		return g.one("-", "!", "~") + " " + g.expression(depth-1)
	case choice == 2:
		return "(" + g.one("", "a = ", "b += ") + g.expression(depth-1) + ")"
	case choice == 3:
		return g.expression(depth-1) + " ? " + g.expression(depth-1) + " : " + g.expression(depth-1)
	}
	op := g.one("+", "-", "*", "<", ">=", "==", "!=", "&", "|", "^", "&&", "||", ",", "/ 3 +", "% 5 *", "<< 2 &")
	return g.expression(depth-1) + " " + op + " " + g.expression(depth-1)
}

func (g generator) text() string {
	return escape.Single(g.some(6, "a", "b", "ab", " ", " ", ":", "*", ".", "/"))
}

func (g generator) pattern() string {
	return g.one("a", "b", "?", "*", "[ab]") + g.some(3, "a", "b", "*", "?", "[ab]", "[!a]", `\?`, "' '", ".", "$y", `"$y"`)
}

func (g generator) word() string {
	return g.some(3, "$x", `"$x"`, "$y", "$@", `"$@"`, `"$*"`, "k", `""`, "${u:-$x}", `${u-"$y"}`, `"${v[@]}"`, "${v[@]}", `$(echo "$x")`, `\ `)
}

// Each seeded line is run by both shells, and its output must match.
func TestRandomLinesMatchBash(t *testing.T) {
	for name, line := range map[string]func(generator) string{
		"arithmetic": func(g generator) string { return "a=3 b=-2 v=(4 5); echo $(( " + g.expression(4) + " )) $a $b" },
		"patterns": func(g generator) string {
			p := g.pattern()
			return fmt.Sprintf(`x=%s y=%s; [[ $x == %s ]]; printf '[%%s]' $? "${x%s%[3]s}" "${x%[5]s%[3]s/<&>}"`,
				g.text(), g.one("a", "'?'", "'b*'"), p, g.one("#", "##", "%", "%%"), g.one("/", "//", "/#", "/%"))
		},
		"splitting": func(g generator) string {
			return fmt.Sprintf(`set -f -- %s c; v=(d %s); x=%s y=%s; printf '[%%s]' %s`, g.text(), g.text(), g.text(), g.text(), g.word())
		},
		"separators": func(g generator) string {
			return fmt.Sprintf(`set -f; x=%s IFS=%s; printf '[%%s]' $x k$x; read a b <<< "$x"; printf '<%%s>' "$a" "$b"`, g.text(), g.one(":", "' :'", "':/'", "''"))
		},
		"printf": func(g generator) string {
			return fmt.Sprintf(`printf '[%%%s%s%s%s]' %s`, g.some(2, "-", "+", "0", " "), g.one("", "3", "12"), g.one("", ".0", ".2", ".7"),
				g.one("d", "x", "o", "u", "s", "f", "e", "g"), g.one("0", "7", "-12", "1234567", "100000", "0x1F"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(1, 2))}
			root := boxtest.TempDir(t)
			for range 20 {
				var script strings.Builder
				for range 25 {
					script.WriteString(line(g) + "; echo\n")
				}
				shellcase.Compare(t, shellcase.Case{Script: script.String()}, root, func(script, dir string, env []string) shellcase.Result {
					return run(t, newServer(t, &gatetest.Policy{}, "/"), script, dir, env)
				})
			}
		})
	}
}

func TestQuotedTextReadsBackTheSame(t *testing.T) {
	g, s := generator{rand.New(rand.NewPCG(3, 4))}, newServer(t, &gatetest.Policy{}, "/")
	for range 300 {
		text := g.some(8, "a", " ", "'", `"`, `\`, "$x", "`", "\n", "\r\n", "\t", "~", "#", "*", "{a,b}", "é", "\xff", "\x01", "!", "]", "=")
		const script = `eval "a=($(printf %q "$T") ${T@Q})"; declare -A m=(["k$T"]=$T); eval "$(declare -p m)"; printf '%s|' "${a[@]}" "${m["k$T"]}"`
		if got := run(t, s, script, "/", []string{"T=" + text}); string(got.Stdout) != strings.Repeat(text+"|", 3) {
			t.Errorf("%q: %s", text, got)
		}
	}
}

// survive runs a call that can reach only a folder of its own, and no socket.
func survive(t *testing.T, argv, env []string) {
	if strings.Contains(strings.Join(argv, " "), "tcp") {
		t.Skip("with no box, the loopback is the machine's")
	}
	dir := boxtest.TempDir(t)
	s := newServer(t, &gatetest.Policy{Forbid: func(act vocabulary.Act) bool { return act.Input.Program == "curl" }}, dir)
	if got := runFor(t, 200*time.Millisecond, s, argv, dir, env); strings.Contains(string(got.Stderr), "internal error") {
		t.Errorf("%q with %q: %s", argv, env, got)
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add("bash,--login,-euo,pipefail,-O,extglob,-c,f $1,name,a", "BASH_FUNC_f%%=() { echo; },SHLVL=x,=,A,TRACEPARENT=1")
	f.Add("-sh,+x,-s,--,a", "IFS=,PS4=$(")
	f.Add("ps,-eo,pid=,--sort,rss,-p1", "")
	f.Add("pkill,--signal,9,-fn,x", "USER=")
	f.Fuzz(func(t *testing.T, argv, env string) { survive(t, strings.Split(argv, ","), strings.Split(env, ",")) })
}

func FuzzScript(f *testing.F) {
	files, err := filepath.Glob(filepath.Join(boxtest.Root, "integration/shell/testdata/cases/lang-[aw]*.sh"))
	boxtest.Must(f, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		boxtest.Must(f, err)
		for script := range strings.SplitSeq(string(text), "####") {
			f.Add("#" + script)
		}
	}
	f.Add(`printf '%5.2f %(%F)T %b' 1 2 '\x'; [ ! \( a -a b \) ]; getopts a: o -a; read -n1 -d '' x; kill -l 9; [[ a =~ [[:a]\ ]]; umask u=r; dirs +1`)
	f.Add("f() { () :; }; declare -f f; 0$(()0)")
	f.Add("f() { cat <<E && [[ a ]]\n${x}E\nE\n}; declare -f f # \\\n!(echo * > g); set -x; local a=(1)")
	f.Fuzz(func(t *testing.T, script string) { survive(t, []string{"bash", "-c", script}, nil) })
}
