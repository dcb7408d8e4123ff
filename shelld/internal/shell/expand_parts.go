package shell

import (
	"errors"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/escape"
	"boxwood/shelld/internal/script"
)

func (f *fields) addParts(parts []syntax.WordPart, where setting) {
	f.s.nest()
	defer f.s.unnest()
	inQuotes := where&quoted != 0
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			f.addWithHomes(part.Value, where, i == 0, i == len(parts)-1)
		case *syntax.SglQuoted:
			f.addSingleQuoted(part, where)
		case *syntax.DblQuoted:
			f.emptyList = false
			if f.addParts(part.Parts, quoted); !f.emptyList {
				f.start()
			}
		case *syntax.ParamExp:
			f.addParameter(part, where)
		case *syntax.CmdSubst:
			f.addExpansion(f.s.substituteCommand(part), inQuotes)
		case *syntax.ArithmExp:
			f.addExpansion(strconv.FormatInt(f.s.expandArithmetic(part.X), 10), inQuotes)
		case *syntax.ProcSubst:
			f.add(f.s.substituteProcess(part), true)
		case *syntax.ExtGlob:
			f.add(part.Op.String(), false)
			f.addOperandText(part.Pattern.Value)
			f.add(")", false)
		}
	}
}

// addOperandText expands text that the parser left whole, without splitting it.
func (f *fields) addOperandText(text string) {
	word, err := parseOperand(text)
	if err != nil {
		f.s.abort("%s: %v", text, err)
	}
	for _, segment := range f.s.expandField(word, plain) {
		f.add(segment.text, segment.quoted)
	}
}

// parseOperand parses text as one word in which blanks are ordinary.
func parseOperand(text string) (*syntax.Word, error) {
	word, err := script.Document("${_:-" + text + "}")
	if err != nil {
		return nil, err
	}
	if p, ok := word.Parts[0].(*syntax.ParamExp); ok && len(word.Parts) == 1 && p.Exp != nil {
		return p.Exp.Word, nil
	}
	return nil, errors.New("bad substitution")
}

func (f *fields) addSingleQuoted(part *syntax.SglQuoted, where setting) {
	switch {
	case part.Dollar:
		text, _ := escape.Unescape(part.Value, escape.Dollar|f.s.locale())
		text, _, _ = strings.Cut(text, "\x00")
		f.add(text, true)
	case where&quoted != 0:
		f.add("'"+f.s.expandText(part.Value)+"'", true)
	default:
		f.add(part.Value, true)
	}
	f.start()
}

func (f *fields) addWithHomes(text string, where setting, startsWord, endsWord bool) {
	if where&tilde == 0 || !strings.Contains(text, "~") {
		f.addLiteral(text, where)
		return
	}
	if name, value, ok := strings.Cut(text, "="); ok && startsWord && where == tilde && syntax.ValidName(name) {
		f.add(name+"=", false)
		text, where = value, where|assigned
	}
	pieces := []string{text}
	if where&assigned != 0 {
		pieces = strings.SplitAfter(text, ":")
	}
	for i, piece := range pieces {
		end := strings.IndexAny(piece, "/:")
		if end < 0 && endsWord {
			end = len(piece)
		}
		if end > 0 && piece[0] == '~' && (startsWord || i > 0) {
			if home, ok := f.s.home(piece[1:end]); ok {
				f.add(home, true)
				piece = piece[end:]
			}
		}
		f.addLiteral(piece, where)
	}
}

// home knows no other user, since the shell cannot read the user database.
func (s *shell) home(user string) (string, bool) {
	name, ok := map[string]string{s.get("USER"): "HOME", "": "HOME", "+": "PWD", "-": "OLDPWD"}[user]
	if !ok {
		return "", false
	}
	return s.vars.Get(name).Get(first)
}

// addLiteral removes the backslashes that quote in this setting.
func (f *fields) addLiteral(text string, where setting) {
	for {
		before, after, found := strings.Cut(text, `\`)
		if where&operand != 0 {
			f.addExpansion(before, where&quoted != 0)
		} else {
			f.add(before, where&quoted != 0)
		}
		switch {
		case !found:
			return
		case after == "":
			f.add(`\`, true)
			return
		case where&quoted == 0, strings.IndexByte("$`\\", after[0]) >= 0,
			after[0] == '"' && where&(document|operand) != document, after[0] == '}' && where&operand != 0:
			f.add(after[:1], true)
		default:
			f.add(`\`+after[:1], true)
		}
		text = after[1:]
	}
}
