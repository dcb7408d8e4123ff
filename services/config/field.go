package config

import (
	"slices"
	"strings"
)

// Field is a value in a request that rules can read, as context.input.NAME.
type Field struct {
	Name  string
	Type  string // "string", "long" or "bool"
	Scale int    // for a long: the decimal places that it may have, and is multiplied by

	// Where it may stand. At least one is set.
	JSON  []string // the keys that lead to it
	Form  string
	Query string
}

const maxScale = 18

// takenNames are http:request's own fields, and Cedar's reserved words.
var takenNames = strings.Fields(`host port method path body_bytes intercepted caller
	true false if then else in is like has __cedar`)

func readFields(egress *table, earlier []Egress) []Field {
	var fields []Field
	for _, t := range egress.tables("fields") {
		field := readField(t)
		for _, route := range earlier {
			if slices.ContainsFunc(route.Fields, func(other Field) bool { return other.Name == field.Name && other.Type != field.Type }) {
				t.fail("type", "differs from the type of the same field in [egress.%s]; give one of them another name", route.Name)
			}
		}
		fields = append(fields, field)
	}
	return fields
}

func readField(t *table) Field {
	field := Field{Name: t.label(), Form: t.string("form", ""), Query: t.string("query", "")}
	if name := field.Name; name == "" || !madeOf(name, "_") || name[0] <= '9' || slices.Contains(takenNames, name) {
		t.fail("", "%q cannot be a field's name; use letters, digits and _, start with a letter, and avoid %s", name, strings.Join(takenNames, ", "))
	}
	t.require("type", `"string", "long" or "bool"`)
	field.Type = t.choice("type", "string", "long", "bool")

	if path := t.string("json", ""); t.has("json") {
		if field.JSON = strings.Split(path, "."); slices.Contains(field.JSON, "") {
			t.fail("json", `%q names no key; write one, or several joined by dots, as in "order.total"`, path)
		}
	}
	if field.JSON == nil && field.Form == "" && field.Query == "" {
		t.fail("", "does not say where the field is; add json, form or query = %q", field.Name)
	}
	if field.Type != "long" {
		t.forbid(`is for type = "long"`, "scale")
	} else if scale, _ := get[int64](t, "scale", "a whole number"); scale < 0 || scale > maxScale {
		t.fail("scale", "is out of range; write the number of decimal places, from 0 to %d", maxScale)
	} else {
		field.Scale = int(scale)
	}
	return field
}
