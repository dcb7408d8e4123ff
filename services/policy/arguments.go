package policy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood/monitor"
)

// document is a JSON value that is parsed when a rule first reads it.
type document struct {
	text   []byte
	value  any
	err    error
	parsed bool
}

func (d *document) root() (any, error) {
	if !d.parsed && len(d.text) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(d.text))
		decoder.UseNumber()
		d.parsed, d.err = true, decoder.Decode(&d.value)
	}
	if d.value == nil {
		return map[string]any{}, d.err
	}
	return d.value, nil
}

// field gives a value to a temporal block. It needs no schema, so that a tool's history can be read
// before its server has started.
func (d *document) field(path []string) monitor.Value {
	value, _ := d.root() // what does not parse has no fields, and is denied
	for _, name := range path {
		object, _ := value.(map[string]any)
		if member, ok := object[name]; ok || !strings.HasPrefix(name, choicePrefix) {
			value = member
		}
	}
	switch value := value.(type) {
	case nil:
		return monitor.Value{}
	case string:
		return monitor.String(value)
	case bool:
		return monitor.Bool(value)
	case json.Number:
		n := readNumber(value)
		if n.fraction != "" {
			return monitor.Fraction(n.floor, n.fraction)
		}
		return monitor.Long(n.floor)
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return monitor.Opaque(string(text))
}

// number is a JSON number, exactly.
type number struct {
	floor    int64
	fraction string // its one spelling, unless it is whole
	tooBig   bool   // floor is then the nearest Long
}

func readNumber(text json.Number) number {
	if n, err := text.Int64(); err == nil {
		return number{floor: n}
	}
	const maxDigits, smallest, largest = 100, 1e-100, 1e19
	rough, _ := text.Float64() // infinite if out of range
	mantissa, _, _ := strings.Cut(strings.ToLower(string(text)), "e")
	beyond := number{floor: math.MaxInt64, tooBig: true}
	if text[0] == '-' {
		beyond.floor = math.MinInt64
	}
	// Exact arithmetic on a huge exponent would take time that the sender chooses.
	switch size := math.Abs(rough); {
	case !strings.ContainsAny(mantissa, "123456789"):
		return number{}
	case size > largest || len(text) > maxDigits:
		return beyond
	case size < smallest:
		return number{floor: beyond.floor >> 63, fraction: string(text)}
	}
	exact, _ := new(big.Rat).SetString(string(text))
	switch floor := new(big.Int).Div(exact.Num(), exact.Denom()); {
	case !floor.IsInt64() || floor.Int64() == math.MaxInt64 && !exact.IsInt():
		return beyond
	case exact.IsInt():
		return number{floor: floor.Int64()}
	default:
		return number{floor: floor.Int64(), fraction: exact.RatString()}
	}
}

// reads is the parts of a value that some rule reads.
type reads struct {
	whole   bool
	members map[string]*reads
}

// add notes a path. Unless whole, the rule only asks whether it is there.
func (r *reads) add(path []string, whole bool) {
	for _, name := range path {
		if r.members == nil {
			r.members = map[string]*reads{}
		}
		if r.members[name] == nil {
			r.members[name] = &reads{}
		}
		r = r.members[name]
	}
	r.whole = r.whole || whole
}

// member returns nil if no rule reads it.
func (r *reads) member(name string) *reads {
	if r == nil || r.whole {
		return r
	}
	return r.members[name]
}

// maxFractions is the most fractional numbers that rules may read in one request. Cedar has only
// integers, so the rules are tried with each rounded down and up.
const maxFractions = 6

// converter makes Cedar values of the parts of some JSON that rules read. A part that does not fit its
// type is an error, since a rule could not tell what the receiver will make of it.
type converter struct {
	roundUp   int // a bit for each fraction, in the order met
	fractions int
}

func kindOf(value any) jsonKind {
	switch value.(type) {
	case string:
		return jsonString
	case bool:
		return jsonBool
	case json.Number:
		return jsonNumber
	case []any:
		return jsonArray
	case map[string]any:
		return jsonObject
	}
	return jsonNull
}

var kindNames = [...]string{
	jsonNull: "null", jsonString: "a string", jsonBool: "true or false", jsonNumber: "a number", jsonArray: "an array",
	jsonObject: "an object", jsonUnion: "one of the types that the tool declares",
}

// admits looks no deeper than an object's required names.
func (t *jsonType) admits(value any) bool {
	object, _ := value.(map[string]any)
	switch t.kind {
	case jsonAny:
		return true
	case jsonUnion:
		return slices.ContainsFunc(slices.Collect(maps.Values(t.properties)), func(member *jsonType) bool { return member.admits(value) })
	}
	return t.kind == kindOf(value) && !slices.ContainsFunc(t.required, func(name string) bool { return object[name] == nil })
}

func (c *converter) convert(value any, t *jsonType, read *reads, where string) (types.Value, error) {
	if t.kind == jsonUnion && t.admits(value) {
		members := map[string]any{}
		for name, member := range t.properties {
			if member.admits(value) {
				members[name] = value
			}
		}
		value = members
	} else if t.kind != jsonAny && t.kind != kindOf(value) {
		return nil, fmt.Errorf("%s must be %s", where, kindNames[t.kind])
	}
	switch value := value.(type) {
	case string:
		return types.String(value), nil
	case bool:
		return types.Boolean(value), nil
	case json.Number:
		return c.long(readNumber(value), where)
	case []any:
		return c.set(value, t, read, where)
	case map[string]any:
		record := types.RecordMap{}
		err := c.members(record, value, t, read, where)
		return types.NewRecord(record), err
	}
	return types.Record{}, nil
}

func (c *converter) long(n number, where string) (types.Value, error) {
	if n.tooBig {
		return nil, fmt.Errorf("%s is too large for a rule to read", where)
	}
	if n.fraction != "" {
		if c.fractions == maxFractions {
			return nil, fmt.Errorf("the rules would read more than %d fractional numbers", maxFractions)
		}
		n.floor += int64(c.roundUp >> c.fractions & 1)
		c.fractions++
	}
	return types.Long(n.floor), nil
}

func (c *converter) set(items []any, t *jsonType, read *reads, where string) (types.Value, error) {
	if !read.whole {
		return types.Set{}, nil
	}
	element := anyJSON
	if t.kind == jsonArray {
		element = t.element
	}
	values := make([]types.Value, len(items))
	for i, item := range items {
		var err error
		if values[i], err = c.convert(item, element, read, where+"["+strconv.Itoa(i)+"]"); err != nil {
			return nil, err
		}
	}
	return types.NewSet(values...), nil
}

// members adds to a record those of an object's members that it does not have yet.
func (c *converter) members(record types.RecordMap, object map[string]any, t *jsonType, read *reads, where string) error {
	for _, name := range t.required {
		if read.member(name) != nil && object[name] == nil && t.properties[name] != nil && !t.properties[name].admits(nil) {
			return fmt.Errorf("%s.%s is missing", where, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		property := t.properties[name]
		if property == nil {
			property = anyJSON
			for declared := range t.properties {
				if strings.EqualFold(name, declared) && read.member(declared) != nil {
					return fmt.Errorf("%s.%s could be taken for %s", where, name, declared)
				}
			}
		}
		absent := object[name] == nil && t.kind != jsonUnion && !slices.Contains(t.required, name)
		if read.member(name) == nil || absent || record[types.String(name)] != nil {
			continue
		}
		value, err := c.convert(object[name], property, read.member(name), where+"."+name)
		if err != nil {
			return err
		}
		record[types.String(name)] = value
	}
	return nil
}
