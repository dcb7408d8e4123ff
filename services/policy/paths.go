package policy

import (
	"slices"
	"strings"

	"boxwood/services/dogwood/syntax"
)

// checkPath spells a path literal as acts do, and objects to one that no act has.
func (r *Rules) checkPath(l literal) []string {
	pieces := slices.Clone(l.pieces)
	head, last := pieces[0], pieces[len(pieces)-1]
	object := func(refuses bool, format string, args ...any) {
		if refuses && l.field != "cwd" {
			syntax.Fail(l.at(), format, args...)
		}
		r.warn(l.at(), format, args...)
	}
	if strings.HasSuffix(last, "/") && (last != "/" || len(pieces) > 1) && !l.http {
		object(l.refusesSlash, "no path ends in a slash; write the folder without it, and `like \"FOLDER/*\"` for what it holds")
		return pieces
	}
	spelled, relative := r.absolute(l, head)
	if relative && spelled == "" {
		return pieces
	}
	home := strings.TrimSuffix(r.options.Home, "/")
	inHome := r.options.Spell(spelled) != spelled
	switch {
	case l.field == "cwd":
		if head == "~" || strings.HasPrefix(head, "~/") {
			spelled = home + head[1:]
		}
	case inHome && !relative:
		object(l.refusesHome, "paths under your home are spelled with ~, so this can never match; write %q", "~"+strings.Join(pieces, "*")[len(home):])
	case inHome:
		spelled = r.options.Spell(spelled)
	case home != "" && !l.http && slices.ContainsFunc(pieces[1:], func(piece string) bool { return strings.HasPrefix(piece+"/", home+"/") }):
		r.warn(l.at(), "paths under your home are spelled with ~, so this pattern is not likely to match")
	case len(pieces) > 1 && spelled != "" && strings.HasPrefix(home, spelled) && !l.namesHome && !l.http && (spelled != "/" || last == ""):
		r.warn(l.at(), "this pattern misses everything under your home, which is spelled ~")
	}
	pieces[0] = spelled
	switch text := strings.Join(pieces, "*") + "/"; {
	case spelled != "" && spelled[0] != '/' && spelled != "~" && !strings.HasPrefix(spelled, "~/"):
		r.warn(l.at(), "no path starts like this; start it with ./ for the workspace, ~/ for your home, or /")
	case !l.http && text != "//" && (strings.Contains(text, "//") || strings.Contains(text, "/./") || strings.Contains(text, "/../")):
		r.warn(l.at(), "no path holds //, /./ or /../")
	case len(pieces) == 1 && strings.Contains(head, "*"):
		r.warn(l.at(), "* is a wildcard only after `like`; here it is a character of a file's name")
	}
	return pieces
}

// Spell writes an absolute path as acts do.
func (o *Options) Spell(path string) string {
	home := strings.TrimSuffix(o.Home, "/")
	if rest, ok := strings.CutPrefix(path, home); ok && home != "" && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return path
}

// absolute replaces a leading . or ${NAME}. It returns "" for a folder that this box does not have.
func (r *Rules) absolute(l literal, path string) (spelled string, relative bool) {
	first, rest, deeper := strings.Cut(path, "/")
	base := r.options.Workspace
	if name, ok := strings.CutPrefix(first, "${"); ok && first != workspaceName {
		if base, ok = r.options.Folders[strings.TrimSuffix(name, "}")]; !ok && r.options.Folders != nil {
			syntax.Fail(l.at(), "unknown folder %s; a path may start with ${BOX_WORKSPACE}, ${BOX_DATA} or ${BOX_GIT_DIR}", first)
		}
	} else if !ok && (first != "." || !deeper && len(l.pieces) > 1) {
		return path, false
	}
	if base == "" || !deeper {
		return base, true
	}
	return strings.TrimSuffix(base, "/") + "/" + rest, true
}
