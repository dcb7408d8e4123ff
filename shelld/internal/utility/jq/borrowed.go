package jq

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// borrowedNames are the built-ins that gojq runs for us: none takes a filter, and
// none has an object in its result.
const borrowedNames = "floor/0 ceil/0 round/0 trunc/0 rint/0 nearbyint/0 fabs/0 sqrt/0 cbrt/0 pow/2 exp/0 exp2/0 exp10/0 log/0 log2/0 log10/0 " +
	"logb/0 significand/0 gamma/0 lgamma/0 tgamma/0 frexp/0 modf/0 fmin/2 fmax/2 fmod/2 hypot/2 ldexp/2 sin/0 cos/0 tan/0 asin/0 acos/0 " +
	"atan/0 atan2/2 sinh/0 cosh/0 tanh/0 infinite/0 nan/0 isinfinite/0 isnan/0 isnormal/0 isfinite/0 utf8bytelength/0 startswith/1 endswith/1 " +
	"explode/0 implode/0 ascii_downcase/0 ascii_upcase/0 trim/0 ltrim/0 rtrim/0 toboolean/0 bsearch/1 " +
	"now/0 gmtime/0 localtime/0 mktime/0 strftime/1 strflocaltime/1 strptime/1"

func (m *machine) borrowed(name string) valueFunction {
	if !slices.Contains(strings.Fields(borrowedNames), name) {
		return nil
	}
	name, arity, _ := strings.Cut(name, "/")
	variables := []string{"$a", "$b"}[:arity[0]-'0']
	if len(variables) > 0 {
		name += "(" + strings.Join(variables, ";") + ")"
	}
	return m.borrow(name, variables)
}

func (m *machine) format(name string) filter {
	switch name {
	case "@text":
		return withValues(nil, m.function("tostring/0"))
	case "@json":
		return withValues(nil, m.function("tojson/0"))
	case "@csv", "@tsv", "@sh":
		return withValues(nil, m.borrow(name, nil))
	}
	return pipe(m.format("@text"), withValues(nil, m.borrow(name, nil)))
}

func (m *machine) borrow(source string, variables []string) valueFunction {
	query, err := gojq.Parse(source)
	var code *gojq.Code
	if err == nil {
		code, err = gojq.Compile(query, gojq.WithVariables(variables))
	}
	if err != nil {
		panic(undefined(err.Error()))
	}
	return func(v any, args []any) (any, error) {
		result, _ := code.Run(export(v, 0), export(args, 0).([]any)...).Next()
		if err, ok := result.(error); ok {
			return nil, failf("%v", err)
		}
		return restore(result), nil
	}
}

// export converts a value to gojq's types.
func export(v any, depth int) any {
	switch v := v.(type) {
	case longInteger:
		return json.Number(v)
	case []any:
		array := make([]any, len(v))
		for i, element := range v {
			array[i] = export(element, descend(depth))
		}
		return array
	case *object:
		fields := make(map[string]any, v.size)
		for i, key := range v.names() {
			fields[key] = export(v.at(i), descend(depth))
		}
		return fields
	}
	return v
}

func restore(v any) any {
	switch v := v.(type) {
	case int:
		return float64(v)
	case json.Number:
		return parseNumber(string(v))
	case *big.Int:
		return parseNumber(v.String())
	case []any:
		for i, element := range v {
			v[i] = restore(element)
		}
	}
	return v
}
