package awk

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"boxwood/shelld/internal/utility/calendar"
)

// arities holds the least and the most arguments of each built-in function.
var arities = map[string][2]int{
	"length": {0, 1}, "substr": {2, 3}, "index": {2, 2}, "split": {2, 3}, "patsplit": {2, 3}, "sub": {2, 3}, "gsub": {2, 3},
	"gensub": {3, 4}, "match": {2, 3}, "sprintf": {1, math.MaxInt}, "tolower": {1, 1}, "toupper": {1, 1}, "strtonum": {1, 1},
	"sin": {1, 1}, "cos": {1, 1}, "atan2": {2, 2}, "exp": {1, 1}, "log": {1, 1}, "sqrt": {1, 1}, "int": {1, 1}, "rand": {0, 0}, "srand": {0, 1},
	"and": {2, 2}, "or": {2, 2}, "xor": {2, 2}, "lshift": {2, 2}, "rshift": {2, 2}, "asort": {1, 3}, "asorti": {1, 3}, "isarray": {1, 1},
	"typeof": {1, 1}, "system": {1, 1}, "close": {1, 1}, "fflush": {0, 1}, "systime": {0, 0}, "strftime": {0, 3}, "mktime": {1, 2},
}

func (p *parser) builtin(name string) expression {
	var args []expression
	if name != "length" || p.is("(") {
		args = p.enclosed("(", ")")
	}
	if len(args) < arities[name][0] || len(args) > arities[name][1] {
		panic(syntaxError(strconv.Itoa(len(args)) + " is invalid as number of arguments for " + name))
	}
	a := p.awk
	// orRecord makes $0 the argument at i, if there is none.
	orRecord := func(i int) expression {
		if i < len(args) {
			return args[i]
		}
		return expression{eval: func() value { return a.field(0) }, special: func() place { return place{} }}
	}
	switch name {
	case "length":
		subject := orRecord(0).eval
		return computed(func() value { return whole(a.size(subject())) })
	case "sub", "gsub":
		return p.substitution(p.regexpOf(args[0]), args[1].eval, orRecord(2), name == "gsub")
	case "gensub":
		pattern, subject := p.regexpOf(args[0]), orRecord(3).eval
		return computed(func() value { return a.gensub(pattern(), a.text(args[1].eval()), args[2].eval(), a.text(subject())) })
	case "match":
		return p.match(args)
	case "split", "patsplit":
		return p.splitting(args, name == "patsplit")
	case "asort", "asorti":
		return p.sorting(args, name == "asorti")
	}
	apply := a.numberFunction(name)
	if apply == nil {
		apply = a.otherFunction(name)
	}
	return computed(func() value {
		base := len(a.stack)
		for i := range args {
			v := args[i].eval()
			a.stack = append(a.stack, v)
		}
		values := a.stack[base:]
		a.stack = a.stack[:base]
		return apply(values)
	})
}

func (a *awk) numberFunction(name string) func([]value) value {
	if f := (map[string]func(float64) float64{"sin": math.Sin, "cos": math.Cos, "exp": math.Exp, "log": math.Log, "sqrt": math.Sqrt, "int": math.Trunc})[name]; f != nil {
		return func(args []value) value { return num(f(args[0].float())) }
	}
	bitwise := func(f func(x, y uint64) uint64) func([]value) value {
		return func(args []value) value { return num(float64(f(uint64(args[0].float()), uint64(args[1].float())))) }
	}
	switch name {
	case "and":
		return bitwise(func(x, y uint64) uint64 { return x & y })
	case "or":
		return bitwise(func(x, y uint64) uint64 { return x | y })
	case "xor":
		return bitwise(func(x, y uint64) uint64 { return x ^ y })
	case "lshift":
		return bitwise(func(x, y uint64) uint64 { return x << y })
	case "rshift":
		return bitwise(func(x, y uint64) uint64 { return x >> y })
	case "atan2":
		return func(args []value) value { return num(math.Atan2(args[0].float(), args[1].float())) }
	case "strtonum":
		return func(args []value) value { return numberOf(a.text(args[0])) }
	case "rand":
		random := rand.New(&a.random)
		return func([]value) value { return num(random.Float64()) }
	case "srand":
		return func(args []value) value {
			previous := a.seed
			a.seed = append(args, whole(int(time.Now().Unix())))[0].float()
			a.random.Seed(uint64(int64(a.seed)), 0)
			return num(previous)
		}
	case "systime":
		return func([]value) value { return whole(int(time.Now().Unix())) }
	}
	return nil
}

func (a *awk) otherFunction(name string) func([]value) value {
	switch name {
	case "substr":
		return a.substr
	case "index":
		return func(args []value) value {
			before, _, found := strings.Cut(a.folded(a.text(args[0])), a.folded(a.text(args[1])))
			return whole((a.length(before) + 1) * truth(found).integer())
		}
	case "sprintf":
		return func(args []value) value { return str(a.sprintf(a.text(args[0]), args[1:])) }
	case "tolower", "toupper":
		return func(args []value) value { return str(a.recase(a.text(args[0]), name == "toupper")) }
	case "isarray":
		return func(args []value) value { return truth(typeOf(args[0]) == "array") }
	case "typeof":
		return func(args []value) value { return str(typeOf(args[0])) }
	case "system":
		return func(args []value) value { return whole(a.Execute(a.shell(a.text(args[0])))) }
	case "close":
		return func(args []value) value {
			return whole(max(a.closeStream(">"+a.text(args[0])), a.closeStream("<"+a.text(args[0]))))
		}
	case "fflush":
		return func([]value) value {
			a.flushAll()
			return num(0)
		}
	case "strftime":
		return a.strftime
	}
	return a.mktime
}

func typeOf(v value) string {
	_, isNumber := v.asNumber()
	switch {
	case v.array != nil && len(v.array.elements) > 0:
		return "array"
	case v.kind == fromInput && !isNumber:
		return "string"
	}
	return [...]string{"untyped", "number", "string", "strnum", "array"}[v.kind]
}

func (a *awk) zone(args []value, utcFlag int) *time.Location {
	if len(args) > utcFlag && args[utcFlag].isTrue() {
		return time.UTC
	}
	return calendar.Zone(a.Program)
}

func (a *awk) strftime(args []value) value {
	format, moment := "%a %b %e %H:%M:%S %Z %Y", time.Now()
	if len(args) > 0 {
		format = a.text(args[0])
	}
	if len(args) > 1 {
		moment = time.Unix(int64(args[1].float()), 0)
	}
	return str(calendar.Format(moment.In(a.zone(args, 2)), format))
}

func (a *awk) mktime(args []value) value {
	parts := a.split(nil, a.text(args[0]), " ")
	if len(parts) < 6 {
		return num(-1)
	}
	at := func(i int) int { return parts[i].integer() }
	return whole(int(time.Date(at(0), time.Month(at(1)), at(2), at(3), at(4), at(5), 0, a.zone(args, 1)).Unix()))
}

func (p *parser) sorting(args []expression, indices bool) expression {
	a, source, destination := p.awk, p.arrayOf(args[0]), p.arrayOf(args[min(1, len(args)-1)])
	order := literal(str(map[bool]string{true: "@ind_str_asc", false: "@val_type_asc"}[indices])).eval
	if len(args) == 3 {
		order = args[2].eval
	}
	return computed(func() value {
		var values []value
		in := source()
		for _, key := range a.keys(in, a.text(order())) {
			if indices {
				values = append(values, str(key))
			} else {
				values = append(values, in.elements[key].value)
			}
		}
		a.fill(destination(), values)
		return whole(len(values))
	})
}
