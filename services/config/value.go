package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// get makes a key known and returns its value. want describes the type, for the refusal.
func get[T any](t *table, name, want string) (value T, ok bool) {
	t.asked = append(t.asked, name)
	raw, present := t.values[name]
	if value, ok = raw.(T); present && !ok {
		t.fail(name, "has the wrong type; write %s", want)
	}
	return value, ok
}

func (t *table) string(name, fallback string) string {
	value, ok := get[string](t, name, "a string in quotes")
	if !ok {
		return fallback
	}
	if strings.ContainsRune(value, 0) {
		t.fail(name, "holds a NUL character; remove it")
	}
	return value
}

// choice reads a string that is one of a few words. The first is the default.
func (t *table) choice(name string, words ...string) string {
	word := t.string(name, words[0])
	if !slices.Contains(words, word) {
		t.fail(name, "%q is not known; use one of: %s", word, strings.Join(words, ", "))
	}
	return word
}

func (t *table) strings(name string) []string {
	const want = `an array of strings, such as ["a", "b"]`
	items, _ := get[[]any](t, name, want)
	if len(items) > maxEntries {
		t.fail(name, "has more than %d entries; name fewer, broader ones", maxEntries)
		return nil
	}
	var all []string
	for _, item := range items {
		text, ok := item.(string)
		switch {
		case !ok:
			t.fail(name, "holds %v, which is not a string; write %s", item, want)
		case strings.ContainsRune(text, 0):
			t.fail(name, "holds a NUL character; remove it")
		default:
			all = append(all, text)
		}
	}
	return all
}

func (t *table) bool(name string, fallback bool) bool {
	if value, ok := get[bool](t, name, "true or false, without quotes"); ok {
		return value
	}
	return fallback
}

// duration reads a positive time such as "90s", "15m", "12h" or "30d".
func (t *table) duration(name string, fallback time.Duration) time.Duration {
	units := map[string]int64{"ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9, "d": 86400e9}
	return time.Duration(t.quantity(name, int64(fallback), units, `"90s", "15m", "12h" or "30d"`))
}

// size reads a positive number of bytes such as "500MB" or "2GiB".
func (t *table) size(name string, fallback int64) int64 {
	units := map[string]int64{
		"B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40,
	}
	return t.quantity(name, fallback, units, `"500MB" or "2GiB"`)
}

func (t *table) quantity(name string, fallback int64, units map[string]int64, examples string) int64 {
	text, ok := get[string](t, name, "a number and its unit in quotes, such as "+examples)
	if !ok {
		return fallback
	}
	suffix := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	unit := units[strings.TrimSpace(suffix)]
	if err != nil || unit == 0 || count == 0 || count > math.MaxInt64/unit {
		t.fail(name, "%q is not usable; write a whole number above zero and its unit, such as %s", text, examples)
		return fallback
	}
	return count * unit
}
