package bus

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestABatchArrivesWhole(t *testing.T) {
	for seed := range uint64(200) {
		var sent Batch
		fill(rand.New(rand.NewPCG(seed, 1)), reflect.ValueOf(&sent).Elem())
		sent.Inbox, sent.Reply, sent.Entries = strings.ReplaceAll(sent.Inbox, "\n", ""), []byte(`{}`), []byte("{\"seq\":1}\n{\"seq\":2}\n")
		if got, err := DecodeBatch(sent.Append(nil)); err != nil || !reflect.DeepEqual(got, sent) {
			t.Fatalf("sent %+v, got %+v (%v)", sent, got, err)
		}
	}
	if _, err := DecodeBatch([]byte("\n\n\n")); err == nil {
		t.Error("a batch with no numbers was taken")
	}
}
