package shell

import (
	"strings"

	"boxwood/shelld/internal/glob"
)

// option is an index into optionTable.
type option int

type options [96]bool

type optionEntry struct {
	name    string
	letter  byte
	isShopt bool
}

// Every option of bash is listed, since agents' snapshots restore them all. A
// letter follows a colon, and + marks those that start on.
var optionTable, defaultOptions = declareOptions(
	`allexport:a +braceexpand:B emacs errexit:e errtrace:E functrace:T +hashall:h histexpand:H history ignoreeof
	+interactive-comments keyword:k monitor:m noclobber:C noexec:n noglob:f nolog notify:b nounset:u onecmd:t
	physical:P pipefail posix privileged:p verbose:v vi xtrace:x`,
	`autocd assoc_expand_once cdable_vars cdspell checkhash checkjobs +checkwinsize +cmdhist compat31 compat32
	compat40 compat41 compat42 compat43 compat44 +complete_fullquote direxpand dirspell dotglob execfail
	expand_aliases extdebug extglob +extquote failglob +force_fignore +globasciiranges +globskipdots globstar
	gnu_errfmt histappend histreedit histverify +hostcomplete huponexit inherit_errexit +interactive_comments
	lastpipe lithist localvar_inherit localvar_unset login_shell mailwarn no_empty_cmd_completion nocaseglob
	nocasematch noexpand_translation nullglob +patsub_replacement +progcomp progcomp_alias +promptvars
	restricted_shell shift_verbose +sourcepath varredir_close xpg_echo`)

var (
	allexport      = named("allexport")
	braceexpand    = named("braceexpand")
	errexit        = named("errexit")
	errtrace       = named("errtrace")
	functrace      = named("functrace")
	monitor        = named("monitor")
	noclobber      = named("noclobber")
	noexec         = named("noexec")
	noglob         = named("noglob")
	nounset        = named("nounset")
	physical       = named("physical")
	pipefail       = named("pipefail")
	posix          = named("posix")
	xtrace         = named("xtrace")
	dotglob        = named("dotglob")
	expandAliases  = named("expand_aliases")
	extglob        = named("extglob")
	failglob       = named("failglob")
	globstar       = named("globstar")
	inheritErrexit = named("inherit_errexit")
	lastpipe       = named("lastpipe")
	loginShell     = named("login_shell")
	nocaseglob     = named("nocaseglob")
	nocasematch    = named("nocasematch")
	nullglob       = named("nullglob")
	patsub         = named("patsub_replacement")
	xpgEcho        = named("xpg_echo")
)

func declareOptions(lists ...string) (table []optionEntry, defaults options) {
	for i, list := range lists {
		for word := range strings.FieldsSeq(list) {
			word, defaults[len(table)] = strings.CutPrefix(word, "+")
			name, letter, _ := strings.Cut(word, ":")
			table = append(table, optionEntry{name, (letter + "\x00")[0], i == 1})
		}
	}
	return table, defaults
}

func findOption(fits func(optionEntry) bool) (option, bool) {
	for i, entry := range optionTable {
		if fits(entry) {
			return option(i), true
		}
	}
	return 0, false
}

func named(name string) option {
	o, _ := findOption(func(e optionEntry) bool { return e.name == name })
	return o
}

func optionNamed(name string, isShopt bool) (option, bool) {
	return findOption(func(e optionEntry) bool { return e.name == name && e.isShopt == isShopt })
}

// flags is $-.
func (s *shell) flags() string {
	var flags []byte
	for _, letter := range []byte("abefhikmnptuvxBCEHPT") {
		o, ok := findOption(func(e optionEntry) bool { return e.letter == letter })
		if ok && s.options[o] || letter == 'i' && s.interactive {
			flags = append(flags, letter)
		}
	}
	return string(flags) + s.inputFlag
}

func (s *shell) enabledOptions(isShopt bool) string {
	var names []string
	for i, entry := range optionTable {
		if entry.isShopt == isShopt && s.options[i] {
			names = append(names, entry.name)
		}
	}
	return strings.Join(names, ":")
}

func (s *shell) patterns(ignoreCase bool) glob.Options {
	return glob.Options{Extended: s.options[extglob], IgnoreCase: ignoreCase, UTF8: s.isUTF8(), Killed: s.ctx().Done()}
}
