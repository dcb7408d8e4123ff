// Package files tests the file gate through real boxes: in the shell, in Python and for native programs.
package files

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// programs are what this test binary can be when a box runs it.
var programs = map[string]func(args []string) error{}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || programs[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := programs[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// tool declares a program as a tool that sees the workspace through the gate. more continues its lists.
func tool(name, program, more string) string {
	return fmt.Sprintf("\n[tool.%s]\ncommand = [%q]\n[tool.%[1]s.filesystem]\nmediated = [\"<WORKSPACE>\"]\n%[3]s\n", name, program, more)
}

// nativeBox has this binary as the tool `native`, at the path that it returns.
func nativeBox(t *testing.T, policy, more string) (*boxtest.Box, string) {
	t.Helper()
	boxtest.NeedGate(t)
	b, self := boxtest.New(t, policy), boxtest.Self(t)
	b.Configure(`command = ["bash"]` + tool("native", self, more))
	return b, self
}

func forbid(id, action, condition string) string {
	return fmt.Sprintf("@id(%q) @description(\"Not here.\") forbid (principal, action in [%s], resource) when { %s };\n",
		id, `Box::Action::"`+strings.ReplaceAll(action, " ", `", Box::Action::"`)+`"`, condition)
}

// snapshot describes a tree: names, modes, links and contents, and which times were set to 2001.
func snapshot(t testing.TB, root string) string {
	t.Helper()
	var text strings.Builder
	boxtest.Must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = fmt.Sprintf("%q %v", data, info.ModTime().Year() == 2001)
		}
		fmt.Fprintln(&text, path[len(root):], info.Mode(), content)
		return nil
	}))
	return text.String()
}

type decision struct{ operation, path, verdict, caller string }

// decisions reads the records of file actions.
func decisions(b *boxtest.Box) []decision {
	var all []decision
	for line := range strings.Lines(b.Records()) {
		var request struct {
			ResourceLogs []struct {
				ScopeLogs []struct {
					LogRecords []struct {
						Attributes []struct {
							Key   string
							Value struct{ StringValue string }
						}
					}
				}
			}
		}
		boxtest.Must(b.T, json.Unmarshal([]byte(line), &request))
		for _, resource := range request.ResourceLogs {
			for _, scope := range resource.ScopeLogs {
				for _, record := range scope.LogRecords {
					value := map[string]string{}
					for _, attribute := range record.Attributes {
						value[attribute.Key[strings.LastIndex(attribute.Key, ".")+1:]] = attribute.Value.StringValue
					}
					if strings.HasPrefix(value["action"], "fs:") && value["verdict"] != "" {
						all = append(all, decision{value["operation"], value["resource"], value["verdict"], value["caller"]})
					}
				}
			}
		}
	}
	return all
}

func errOf[T any](_ T, err error) error { return err }

// outside runs one of the programs with no box.
func outside(t testing.TB, dir string, args ...string) boxtest.Result {
	t.Helper()
	self, err := os.Executable()
	boxtest.Must(t, err)
	command := exec.Command(self, args...)
	command.Dir = dir
	return boxtest.Start(t, command).Wait()
}
