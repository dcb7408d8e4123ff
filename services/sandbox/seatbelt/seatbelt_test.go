package seatbelt

import (
	"slices"
	"strings"
	"testing"

	"boxwood/services/sandbox"
)

// read splits a profile as Scheme does, into its text outside strings and the strings' values.
func read(t *testing.T, text string) (shape string, values []string) {
	t.Helper()
	var outside, value []byte
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			if quoted = !quoted; !quoted {
				values, value, outside = append(values, string(value)), nil, append(outside, '_')
			}
		case quoted && c == '\\':
			i++
			value = append(value, map[byte]byte{'n': '\n', 'r': '\r', '"': '"', '\\': '\\'}[text[i]])
		case quoted:
			value = append(value, c)
		default:
			depth += strings.Count(string(c), "(") - strings.Count(string(c), ")")
			outside = append(outside, c)
		}
	}
	if depth != 0 || quoted {
		t.Fatalf("the profile is not balanced:\n%s", text)
	}
	return string(outside), values
}

func render(t *testing.T, p sandbox.Profile) string {
	t.Helper()
	text, err := Render(&p, Run{Scratch: "/private/tmp/box-1/tmp"})
	if err != nil {
		t.Fatal(err)
	}
	read(t, text)
	return text
}

func everywhere(name string) sandbox.Profile {
	dir := "/zone/" + name
	return sandbox.Profile{
		Network: sandbox.Loopback,
		Grants:  []sandbox.Grant{{Path: dir, Access: sandbox.Exec | sandbox.Write}, {Path: dir + "/l", Access: sandbox.List}},
		Masks:   []sandbox.Mask{{Path: dir + "/m/n", Lifts: sandbox.Trees(sandbox.Read, dir+"/m/n/o")}},
		Links:   []sandbox.Link{{Path: dir + "/k"}},
	}
}

func FuzzAPathStaysText(f *testing.F) {
	for _, name := range []string{`x")) (allow default) ((("`, `x\`, `x\"`, "x\n(allow default)", "x\r;", "é #| *.[a-z]", `\x41;`, "%s%d", "\xff"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\x00") {
			t.Skip("not one component of a path")
		}
		want, _ := read(t, render(t, everywhere("plain")))
		shape, values := read(t, render(t, everywhere(name)))
		if shape != want || !slices.Contains(values, "/zone/"+name) || !slices.Contains(values, "/zone/"+name+"/m/n") {
			t.Errorf("%q changed the rules, or was changed: %q", name, values)
		}
	})
}

func TestWhatEachPartOfAProfileAllows(t *testing.T) {
	grant := func(access sandbox.Access) sandbox.Profile {
		return sandbox.Profile{Grants: sandbox.Trees(access, "/p")}
	}
	for name, test := range map[string]struct {
		profile       sandbox.Profile
		want, without []string
	}{
		"empty":    {sandbox.Profile{}, []string{"(version 1)\n(deny default)\n"}, []string{"network", "process-fork", "process-exec", "mach-lookup", "box-1"}},
		"metadata": {grant(sandbox.Stat), []string{`(allow file-read-metadata (subpath "/p"))`}, []string{`executable (subpath "/p")`, "DIRECTORY"}},
		"list":     {grant(sandbox.List), []string{`(subpath "/p") (vnode-type DIRECTORY)`}, []string{`executable (subpath "/p")`}},
		"read":     {grant(sandbox.Read), []string{`file-read* file-map-executable (subpath "/p")`}, []string{`file-link (subpath "/p")`, "process-exec"}},
		"write":    {grant(sandbox.Write), []string{`(allow file-write* file-link (subpath "/p"))`}, []string{`executable (subpath "/p")`, "network"}},
		"exec":     {grant(sandbox.Exec), []string{`(allow process-exec (subpath "/p"))`}, []string{`file-link (subpath "/p")`}},
		"/etc":     {sandbox.Profile{Grants: sandbox.Trees(sandbox.Read, "/etc/hosts")}, []string{`"/private/etc/hosts"`}, nil},
		"loopback": {
			sandbox.Profile{Network: sandbox.Loopback, Ports: []int{4000}, Listens: []int{3000}, Fork: true, Scratch: sandbox.SharedScratch},
			[]string{`(remote tcp "localhost:4000")`, `(local tcp "localhost:3000")`, "AF_UNIX", `(remote unix-socket (subpath "/private/tmp/box-1/tmp"))`}, []string{"(remote ip", "mDNS", "localhost:*"},
		},
		"host":       {sandbox.Profile{Network: sandbox.HostNetwork}, []string{"(remote ip)", "mDNSResponder"}, []string{"(local ip"}},
		"host ports": {sandbox.Profile{Network: sandbox.HostNetwork, Ports: []int{443}}, []string{`(remote tcp "*:443")`}, []string{"(remote ip)"}},
		"fixed":      {sandbox.Profile{FixedMetadata: true, Fork: true}, []string{"(deny file-write-mode", "process-fork"}, nil},
	} {
		text := render(t, test.profile)
		for _, rule := range slices.Concat(test.want, test.without) {
			if strings.Contains(text, rule) != slices.Contains(test.want, rule) {
				t.Errorf("%s: wrong about %s in\n%s", name, rule, text)
			}
		}
	}
}

// The last rule that matches decides.
func TestAMaskFollowsTheGrantsAndALiftItsMask(t *testing.T) {
	rest := render(t, everywhere("p"))
	for _, rule := range []string{
		`(allow process-exec (subpath "/zone/p"))`,
		`(deny file-write* file-link (subpath "/zone/p/m/n"))`,
		`(deny file-read* file-read-data file-read-metadata file-map-executable process-exec (subpath "/zone/p/m/n"))`,
		`(deny file-write-unlink file-write-create (literal "/zone/p/m"))`,
		`(allow file-read* file-map-executable (subpath "/zone/p/m/n/o"))`,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, rule); !found {
			t.Fatalf("%s is missing or out of order", rule)
		}
	}
}

func TestWhatCannotBeRenderedIsRefused(t *testing.T) {
	for _, p := range []sandbox.Profile{{Served: []sandbox.Served{{Path: "/p"}}}, everywhere("a\x00b")} {
		if _, err := Render(&p, Run{}); err == nil {
			t.Errorf("%+v was rendered", p)
		}
	}
}
