package catalog

import (
	"bytes"
	"testing"

	"boxwood/mcpd/internal/frame"
)

func page(t testing.TB, tools string) (frame.Frame, []Tool) {
	t.Helper()
	f, err := frame.FromServer([]byte(`{"id":1,"result":{"n":12345678901234567890,"tools":[` + tools + `]}}`))
	if err != nil {
		t.Fatal(err)
	}
	listed, err := Page(f.Result)
	if err != nil {
		t.Fatal(err)
	}
	return f, listed
}

func TestDefinitionIgnoresOnlyFormAndDisplay(t *testing.T) {
	const first = `{"name":"a","description":"é","inputSchema":{"a":1,"b":2}}`
	_, want := page(t, first)
	for other, same := range map[string]bool{
		`{ "inputSchema":{"b":2.0,"a":1}, "description":"\u00e9", "name":"a", "icons":[], "_meta":{}}`: true,
		`{"name":"a","description":"e","inputSchema":{"a":1,"b":2}}`:                                   false,
		`{"name":"a","description":"é","inputSchema":{"a":1}}`:                                         false,
		`{"name":"a","description":"é","inputSchema":{"a":1,"b":2},"title":"t"}`:                       false,
	} {
		if _, got := page(t, other); bytes.Equal(got[0].Definition, want[0].Definition) != same {
			t.Errorf("%s: same should be %v", other, same)
		}
	}
}

func TestVisibleKeepsTheRest(t *testing.T) {
	f, tools := page(t, `{"name":"a"},{"name":"b","max":1.50,"s":"\u00e9"}`)
	tools[0].Hidden = true
	const want = `{"id":1,"result":{"n":12345678901234567890,"tools":[{"name":"b","max":1.50,"s":"\u00e9"}]}}`
	if got := Visible(f, tools); string(got) != want {
		t.Errorf("got %s", got)
	}
}

const tree = `{"properties":{"size":{},"Size":{},"kids":{"items":{"$ref":"#"}},"either":{"anyOf":[{"$ref":"#/$defs/a~1b"},{"$ref":"#/properties/either"}]}},
	"$defs":{"a/b":{"properties":{"kind":{}}}}}`

func TestSpelling(t *testing.T) {
	_, tools := page(t, `{"name":"t","inputSchema":`+tree+`}`)
	for arguments, accepted := range map[string]bool{
		`{"size":1,"Size":2,"other":{"a":1,"A":2}}`: true,
		`{"kids":[{"kids":[{"size":1}]}]}`:          true,
		`null`:                                      true,
		`{"SIZE":1}`:                                false,
		`{"other":1,"OTHER":2}`:                     false,
		`{"kids":[{"kids":[{"ſize":1}]}]}`:          false,
		`{"either":{"\u212aind":1}}`:                false,
		`[]`:                                        false,
	} {
		if err := tools[0].CheckSpelling([]byte(arguments)); (err == nil) != accepted {
			t.Errorf("%s: %v", arguments, err)
		}
	}
}

// FuzzSpelling checks that no schema makes the walk accept a name in two spellings, or keeps it going.
func FuzzSpelling(f *testing.F) {
	f.Add(tree, `{"kids":[{"either":{"kind":[]}}]}`)
	f.Fuzz(func(t *testing.T, schema, arguments string) {
		response, err := frame.FromServer([]byte(`{"id":1,"result":{"tools":[{"name":"t","inputSchema":` + schema + `}]}}`))
		tools, pageErr := Page(response.Result)
		if err != nil || pageErr != nil || len(tools) != 1 || !frame.IsJSON([]byte(arguments)) {
			return
		}
		if tools[0].CheckSpelling([]byte(`{"first":`+arguments+`,"twice-named":1,"TWICE-NAMED":2}`)) == nil {
			t.Error("accepted")
		}
	})
}
