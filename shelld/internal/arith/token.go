package arith

import (
	"strconv"
	"strings"
)

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' }

// digitValue gives -1 for a byte that is a digit in no base.
func digitValue(c byte, base int64) int64 {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_"
	if base <= 36 && c >= 'A' && c <= 'Z' {
		c += 'a' - 'A'
	}
	return int64(strings.IndexByte(digits, c))
}

// number reads a constant, wrapping on overflow, or else says what is wrong.
func number(text string) (n int64, problem string) {
	base := int64(10)
	switch prefix, digits, based := strings.Cut(text, "#"); {
	case text == "":
		return 0, "syntax error: operand expected"
	case based:
		if base, _ = strconv.ParseInt(prefix, 10, 64); base < 2 || base > 64 {
			return 0, "invalid arithmetic base"
		}
		if text = digits; text == "" {
			return 0, "invalid integer constant"
		}
	case strings.HasPrefix(text, "0x"), strings.HasPrefix(text, "0X"):
		base, text = 16, text[2:]
	case text[0] == '0':
		base = 8
	}
	for i := range len(text) {
		digit := digitValue(text[i], base)
		if digit < 0 || digit >= base {
			return 0, "value too great for base"
		}
		n = n*base + digit
	}
	return n, ""
}

// ReferenceLength measures the `name` or `name[subscript]` that starts text.
func ReferenceLength(text string) int {
	name := 0
	for name < len(text) && (isLetter(text[name]) || name > 0 && isDigit(text[name])) {
		name++
	}
	if name == 0 || !strings.HasPrefix(text[name:], "[") {
		return name
	}
	for i, depth := name, 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return name
}
