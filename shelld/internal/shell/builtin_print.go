package shell

import (
	"strings"
	"time"

	"boxwood/shelld/internal/escape"
	"boxwood/shelld/internal/printf"
	"boxwood/shelld/internal/utility/calendar"
)

func (s *shell) echo(args []string) int {
	end, escapes := "\n", s.options[xpgEcho]
	for args = args[1:]; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				end = ""
			} else {
				escapes = letter == 'e'
			}
		}
	}
	text := strings.Join(args, " ")
	if escapes {
		var stop bool
		if text, stop = escape.Unescape(text, escape.Echo|s.locale()); stop {
			end = ""
		}
	}
	return s.print(text + end)
}

func (s *shell) printf(args []string) (result int) {
	given, operands, ok := s.parseFlags(args, "v:")
	if !ok || len(operands) == 0 {
		s.warn("printf: usage: printf [-v var] format [arguments]\n")
		return statusUsage
	}
	var value strings.Builder
	printer := printf.Printer{
		Complain: func(message string) { result = s.complain("printf: %s", message) },
		Locale:   s.locale(),
		Zone:     s.zone,
		Write: func(piece []byte) bool {
			if given.has('v') {
				s.checkSize(value.Len() + len(piece))
				value.Write(piece)
			} else if s.print(string(piece)) != 0 {
				result = 1
				return false
			}
			return true
		},
	}
	if printer.Print(operands[0], operands[1:]); given.has('v') {
		text, _, _ := strings.Cut(value.String(), "\x00")
		if err := s.assignName(given['v'], text); err != nil {
			s.complain("printf: %v", err)
			return statusUsage
		}
	}
	return result
}

func (s *shell) zone() *time.Location { return calendar.ZoneNamed(s.get("TZ")) }

func (s *shell) locale() escape.Dialect {
	if s.isUTF8() {
		return 0
	}
	return escape.ASCII
}
