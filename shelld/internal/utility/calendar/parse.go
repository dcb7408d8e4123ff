package calendar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"boxwood/shelld/internal/utility/gnu"
)

// A reading is what the items of a date have said so far.
type reading struct {
	year, month, day, hour, minute, second, nanosecond int
	zone                                               *time.Location
	hasDate, hasYear, hasTime, hasZone, hasWeekday     bool
	hasShift, faulty                                   bool
	weekday, weeks                                     int
	years, months, days                                int
	seconds                                            int64
}

// An item is one of the things that a date may hold, in any order.
type item struct {
	pattern *regexp.Regexp
	read    func(r *reading, groups []string)
}

const (
	monthNames = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	dayNames   = `(sun(?:day)?|mon(?:day)?|tue(?:s|sday)?|wed(?:nes|nesday)?|thu(?:r|rs|rsday)?|fri(?:day)?|sat(?:urday)?)`
	counts     = `([+-]? *\d+|last|this|next|first|third|fourth|fifth)?`
	offset     = `(?: *([+-])(\d\d?):?(\d\d)?\b)?`
	maybeYear  = `(?:(?:, *| +|-)(\d{4})\b)?`
)

var items = sync.OnceValue(func() []item {
	at := func(pattern string) *regexp.Regexp { return regexp.MustCompile("^(?:" + pattern + ")") }
	return []item{
		{at(counts + ` *(year|month|fortnight|week|day|hour|minute|min|second|sec)s?\b( +ago\b)?`), (*reading).shift},
		{at(`(\d{4})[-/](\d\d?)[-/](\d\d?)t?`), func(r *reading, g []string) { r.date(g[1], number(g[2]), g[3]) }},
		{at(`(\d\d)-(\d\d?)-(\d\d?)`), func(r *reading, g []string) { r.date(g[1], number(g[2]), g[3]) }},
		{at(`(\d\d?)/(\d\d?)(?:/(\d+))?`), func(r *reading, g []string) { r.date(g[3], number(g[1]), g[2]) }},
		{at(`(\d{4})(\d\d)(\d\d)(?:t|\b)`), func(r *reading, g []string) { r.date(g[1], number(g[2]), g[3]) }},
		{at(`(\d\d?)[ -]*` + monthNames + `\b\.?` + maybeYear), func(r *reading, g []string) { r.date(g[3], month(g[2]), g[1]) }},
		{at(monthNames + `\.?[ -]*(\d\d?)\b` + maybeYear), func(r *reading, g []string) { r.date(g[3], month(g[1]), g[2]) }},
		{at(`(\d\d?)(?::(\d\d))?(?::(\d\d)(?:[.,](\d+))?)? *([ap])\.?m\b\.?`), (*reading).clock},
		{at(`(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?()` + offset), (*reading).clock},
		{at(counts + ` *` + dayNames + `\b\.?`), func(r *reading, g []string) {
			r.faulty, r.hasWeekday = r.faulty || r.hasWeekday, true
			r.weeks, r.weekday = count(g[1], 0), strings.Index("sun mon tue wed thu fri sat", g[2][:3])/4
		}},
		{at(`(now|today|tomorrow|yesterday)\b`), func(r *reading, g []string) {
			r.days, r.hasShift = r.days+map[string]int{"tomorrow": 1, "yesterday": -1}[g[1]], true
		}},
		{at(`(z|utc?|gmt|[ecmp][sd]t|ces?t|ees?t|bst|ist|jst|kst|msk|sgt)\b(?:([+-])(\d\d?):?(\d\d)?\b)?`), (*reading).namedZone},
		{at(`\d{1,4}\b`), (*reading).bareNumber},
	}
})

func number(text string) int {
	n, _ := strconv.Atoi(strings.ReplaceAll(text, " ", ""))
	return n
}

func month(name string) int {
	return strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", name[:3])/4 + 1
}

func count(text string, otherwise int) int {
	if i := slices.Index([]string{"last", "this", "next", "first", "", "third", "fourth", "fifth"}, text); i >= 0 {
		return []int{-1, 0, 1, 1, otherwise, 3, 4, 5}[i]
	}
	return number(text)
}

func (r *reading) shift(g []string) {
	n := count(g[1], 1)
	if r.hasShift, r.faulty = true, r.faulty || n > 1<<40 || n < -1<<40; g[3] != "" {
		n = -n
	}
	r.years += n * map[string]int{"year": 1}[g[2]]
	r.months += n * map[string]int{"month": 1}[g[2]]
	r.days += n * map[string]int{"fortnight": 14, "week": 7, "day": 1}[g[2]]
	r.seconds += int64(n) * map[string]int64{"hour": 3600, "minute": 60, "min": 60, "second": 1, "sec": 1}[g[2]]
}

func (r *reading) date(year string, month int, day string) {
	r.faulty, r.hasDate = r.faulty || r.hasDate, true
	if r.month, r.day = month, number(day); year != "" {
		r.year, r.hasYear = number(year), true
	}
	if len(year) == 2 {
		r.year = 1969 + (r.year+31)%100
	}
}

func (r *reading) clock(g []string) {
	r.faulty, r.hasTime = r.faulty || r.hasTime, true
	r.hour, r.minute, r.second, r.nanosecond = number(g[1]), number(g[2]), number(g[3]), number((g[4] + "000000000")[:9])
	if g[5] != "" {
		r.faulty = r.faulty || r.hour < 1 || r.hour > 12
		r.hour = r.hour%12 + 12*strings.Index("ap", g[5])
	}
	if len(g) > 6 && g[6] != "" {
		r.setZone(0, g[6:])
	}
}

func (r *reading) namedZone(g []string) {
	hours := map[string]float64{
		"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "cet": 1, "cest": 2,
		"eet": 2, "eest": 3, "bst": 1, "ist": 5.5, "jst": 9, "kst": 9, "msk": 3, "sgt": 8,
	}
	r.setZone(int(hours[g[1]]*3600), g[2:])
}

func (r *reading) setZone(base int, offset []string) {
	r.faulty, r.hasZone = r.faulty || r.hasZone, true
	r.zone = time.FixedZone("", base+number(offset[0]+"1")*(number(offset[1])*3600+number(offset[2])*60))
}

func (r *reading) bareNumber(g []string) {
	switch digits := g[0]; {
	case r.hasDate && !r.hasYear && (r.hasTime || len(digits) > 2):
		r.year, r.hasYear = number(digits), true
	case len(digits) <= 2:
		r.clock([]string{"", digits, "", "", "", ""})
	default:
		r.clock([]string{"", digits[:len(digits)-2], digits[len(digits)-2:], "", "", ""})
	}
}

// Parse reads a date as date -d does. What it leaves out is taken from now, whose zone counts too.
func Parse(text string, now time.Time) (time.Time, bool) {
	text = strings.TrimSpace(text)
	if rest, ok := strings.CutPrefix(text, `TZ="`); ok {
		name, rest, closed := strings.Cut(rest, `"`)
		t, ok := Parse(rest, now.In(ZoneNamed(name)))
		return t.In(now.Location()), ok && closed
	}
	if stamp, ok := strings.CutPrefix(text, "@"); ok {
		whole, fraction, _ := strings.Cut(stamp, ".")
		seconds, err := strconv.ParseInt(whole, 10, 56)
		nanoseconds := int64(number((fraction + "000000000")[:9]))
		if strings.HasPrefix(whole, "-") {
			nanoseconds = -nanoseconds
		}
		return time.Unix(seconds, nanoseconds).In(now.Location()), err == nil && strings.Trim(fraction, "0123456789") == ""
	}
	r := reading{year: now.Year(), month: int(now.Month()), day: now.Day(), zone: now.Location()}
	for text = strings.ToLower(text); text != ""; text = strings.TrimLeft(text, " \t\n,") {
		i := slices.IndexFunc(items(), func(it item) bool { return it.pattern.MatchString(text) })
		if i < 0 {
			return now, false
		}
		groups := items()[i].pattern.FindStringSubmatch(text)
		items()[i].read(&r, groups)
		text = text[len(groups[0]):]
	}
	return r.resolve(now)
}

func (r *reading) resolve(now time.Time) (time.Time, bool) {
	if r.hasShift && !r.hasTime && !r.hasDate && !r.hasWeekday {
		r.hour, r.minute, r.second = now.Clock()
		r.nanosecond = now.Nanosecond()
	}
	t := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, r.second, r.nanosecond, r.zone)
	valid := !r.faulty && int(t.Month()) == r.month && t.Day() == r.day && t.Hour() == r.hour && t.Minute() == r.minute
	if r.hasWeekday && !r.hasDate {
		ahead := (r.weekday - int(t.Weekday()) + 7) % 7
		if r.weeks > 0 && ahead > 0 {
			r.weeks--
		}
		t = t.AddDate(0, 0, ahead+7*r.weeks)
	}
	t = t.AddDate(r.years, r.months, r.days)
	return time.Unix(t.Unix()+r.seconds, int64(t.Nanosecond())).In(now.Location()), valid
}

// MustParse is Parse for an argument, in the utility's zone.
func MustParse(p *gnu.Program, text string) time.Time {
	t, ok := Parse(text, time.Now().In(Zone(p)))
	if !ok {
		p.Fatalf("invalid date %s", p.Cite(text))
	}
	return t
}
