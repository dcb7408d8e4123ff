package mcp_test

import (
	"slices"
	"strings"
	"testing"
)

func TestCredentialReadsNameOnlyCredentialStores(t *testing.T) {
	t.Parallel()
	for grant, want := range map[string][]string{"${BOX_DATA}": nil, "${BOX_DATA}/cache": nil, "~/.aws": {"~/.aws"}} {
		b := newBed(t, reach)
		b.Write(b.Home+"/.aws/credentials", "")
		store := b.declare("store", "stdio", "")
		b.tables = strings.Replace(b.tables, "read = [", "read = ['"+grant+"', ", 1)
		b.start(store)
		b.stop()
		starts := 0
		for _, entry := range b.Entries() {
			if act := entry.Act; act != nil && act.Action == "shell:spawn" {
				if starts++; !slices.Equal(act.Input.CredentialReads, want) {
					t.Errorf("with %s, credential_reads is %q", grant, act.Input.CredentialReads)
				}
			}
		}
		if starts == 0 {
			t.Errorf("with %s, no start was recorded", grant)
		}
	}
}
