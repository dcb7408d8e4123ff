package fields

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const (
	asJSON = "application/json; charset=UTF-8"
	asForm = "application/x-www-form-urlencoded"
)

var declared = Set{
	{Name: "amount", Type: "long", JSON: []string{"amount"}, Form: "amount"},
	{Name: "price", Type: "long", Scale: 2, JSON: []string{"order", "unit_price"}},
	{Name: "channel", Type: "string", JSON: []string{"channel"}, Form: "channel", Query: "channel"},
	{Name: "live", Type: "bool", JSON: []string{"live"}},
}

func TestRead(t *testing.T) {
	longest := strings.Repeat("x", MaxValueBytes)
	for _, c := range []struct{ kind, query, body, want string }{
		{asJSON, "", `{"amount": 12, "live": true, "other": [{"amount": 9}]}`, "map[amount:12 live:true]"},
		{asJSON, "", `{"\u0061mount":"-7","channel":"caf\u00e9"}`, "map[amount:-7 channel:café]"},
		{asJSON, "", `{"order":{"unit_price":19.9},"amount":null}`, "map[price:1990]"},
		{asJSON, "", `{"amount":9223372036854775807}`, "map[amount:9223372036854775807]"},
		{asJSON, "", `{"channel":"` + longest + `"}`, "map[channel:" + longest + "]"},
		{asForm, "id=1&id=2", `amount=500&expand[]=a&expand[]=b&channel=a+b%21`, "map[amount:500 channel:a b!]"},
		{"", "channel=C1", "", "map[channel:C1]"},

		{asJSON, "", `{"amount":1,"amount":999}`, "no repeated key"},
		{asJSON, "", `{"amount":1,"\u0061mount":999}`, "no repeated key"},
		{asJSON, "", `{"amount":1,"AMOUNT":999}`, "could be taken for"},
		{asJSON, "", `{"order":{"unit_price":1,"unitPrice":999}}`, "could be taken for"},
		{asJSON, "", `{"amount":1}{"amount":999}`, "not one JSON object"},
		{asJSON, "", `[{"amount":999}]`, "not one JSON object"},
		{asJSON, "", "\ufeff{}", "not one JSON object"},
		{asJSON, "", `{"amount":[999]}`, "declared shape"},
		{asJSON, "", `{"order":[{"unit_price":999}]}`, "declared shape"},
		{asJSON, "", `{"amount":1e3}`, "plain decimal"},
		{asJSON, "", `{"amount":1.5}`, "plain decimal"},
		{asJSON, "", `{"order":{"unit_price":1.001}}`, "plain decimal"},
		{asJSON, "", `{"amount":9223372036854775808}`, "64 bits"},
		{asJSON, "", `{"live":1}`, "neither true nor false"},
		{asJSON, "", `{"channel":"C1\u0000C2"}`, "not text"},
		{asJSON, "", `{"channel":"x` + longest + `"}`, "longer than"},
		{asJSON, "amount=999", `{"amount":1}`, "does not declare"},
		{asJSON, "channel=C2", `{"channel":"C1"}`, "both"},
		{asForm, "", `amount=1&amount=999`, "repeats"},
		{asForm, "", `amount=1&%61mount=999`, "repeats"},
		{asForm, "", `amount=1&amount[]=999`, "could be taken for"},
		{asForm, "", `amount=1&+amount=999`, "could be taken for"},
		{asForm, "", `amount=1&x=y;amount=999`, "key=value"},
		{asForm, "", `amount=010`, "plain decimal"},
		{asForm, "", `live=true`, "does not declare"},
		{asForm, "", ` {"amount":999,"x":"&amount=1&"}`, "looks like JSON"},
		{"", "channel=C1&channel=C2", "", "repeated"},
		{"", "", `{"amount":999}`, "Content-Type"},
		{"multipart/form-data; boundary=x", "", "--x", "Content-Type"},
		{asJSON + "," + asForm, "", `{}`, "Content-Type"},
		{"application/json; charset=utf-7", "", `{}`, "charset"},
	} {
		values, err := declared.Read(http.Header{"Content-Type": {c.kind}}, c.query, []byte(c.body))
		if err == nil && fmt.Sprint(values) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s ?%s %.80s: got %.80v, %v; want %.80s", c.kind, c.query, c.body, values, err, c.want)
		}
	}
}

func TestAnotherEncodingIsRefused(t *testing.T) {
	if _, err := declared.Read(http.Header{"Content-Type": {asJSON}, "Content-Encoding": {"br"}}, "", []byte("{}")); err == nil {
		t.Error("a compressed body was read")
	}
	if _, err := declared[3:].Read(http.Header{"Content-Type": {asForm}}, "", []byte("a=b")); err == nil {
		t.Error("a form was taken where only JSON is declared")
	}
}

// encoding/json is lenient, in that it folds case and lets the last key win. It must see the same amount.
func FuzzJSON(f *testing.F) {
	f.Add(`{"amount":1,"x":{"Amount":2}}`)
	f.Fuzz(func(t *testing.T, body string) {
		values, err := declared.Read(http.Header{"Content-Type": {asJSON}}, "", []byte(body))
		var lenient struct{ Amount *int64 }
		if err == nil && json.Unmarshal([]byte(body), &lenient) == nil && lenient.Amount != nil && values["amount"] != *lenient.Amount {
			t.Errorf("%s: the rules see %v, and the server %d", body, values["amount"], *lenient.Amount)
		}
	})
}

func FuzzForm(f *testing.F) {
	f.Add("a=b", "channel=x&b[]=1")
	f.Fuzz(func(t *testing.T, query, body string) {
		values, err := declared.Read(http.Header{"Content-Type": {asForm}}, query, []byte(body))
		r, _ := http.NewRequest(http.MethodPost, "/", strings.NewReader(body))
		r.Header.Set("Content-Type", asForm)
		r.URL.RawQuery = query
		if seen, _ := values["channel"].(string); err == nil && seen != r.FormValue("channel") {
			t.Errorf("?%s %s: the rules see %q, and the server %q", query, body, seen, r.FormValue("channel"))
		}
	})
}
