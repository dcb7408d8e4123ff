package bus

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"boxwood/services/vocabulary"
)

// fill sets about half of a value's fields, whichever fields its type has by now.
func fill(random *rand.Rand, value reflect.Value) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	switch kind := value.Kind(); {
	case !value.CanSet() || kind != reflect.Struct && random.IntN(2) == 0:
	case value.Type() == reflect.TypeFor[jsontext.Value]():
		value.SetBytes([]byte(pick(`{}`, "{ \"a\" :\n[1.50, \"\\u00e9\xff\"] }", `{"a":1,"a":2}`, `{`)))
	case kind == reflect.Struct:
		for i := range value.NumField() {
			fill(random, value.Field(i))
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(random, value.Elem())
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), random.IntN(3), 2))
		for i := range value.Len() {
			fill(random, value.Index(i))
		}
	case kind == reflect.String:
		value.SetString(pick("plain", "{", "\"\\\n\x00<\u2028é", "\xff\xe2\x82"))
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(int64(random.Uint64()))
	case value.CanUint():
		value.SetUint(random.Uint64())
	}
}

func sameAsTheLibrary[T any](t *testing.T, encode func(T) ([]byte, error), plain func(T) any) {
	t.Helper()
	for seed := range uint64(1000) {
		var message T
		fill(rand.New(rand.NewPCG(seed, 1)), reflect.ValueOf(&message).Elem())
		want, wantErr := json.Marshal(plain(message), encoding)
		if got, err := encode(message); (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("line.go must write every field:\n got %s (%v)\nwant %s (%v)", got, err, want, wantErr)
		}
	}
}

func TestLinesAreTheLibrarysBytes(t *testing.T) {
	sameAsTheLibrary(t, func(e Entry) ([]byte, error) { return AppendEntry(nil, &e) }, func(e Entry) any { return e })
	sameAsTheLibrary(t, func(a Ask) ([]byte, error) { return Marshal(a) }, func(a Ask) any { return a })
	sameAsTheLibrary(t, func(o []Outcome) ([]byte, error) { return Marshal(o) }, func(o []Outcome) any { return o })
	sameAsTheLibrary(t, func(v []vocabulary.Verdict) ([]byte, error) { return Result(v), nil },
		func(v []vocabulary.Verdict) any { return envelope{Result: v} })
}
