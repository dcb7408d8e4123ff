package author

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// ActForms shows how an imagined request is written.
const ActForms = `  fs:read PATH [operation=enumerate]      also fs:write, fs:delete and fs:move
  net:connect HOST[:PORT] [ip=ADDRESS]    also net:tunnel
  http:request METHOD URL [FIELD=VALUE]...
  shell:exec PROGRAM [ARG]...             also shell:spawn
  mcp:call SERVER [TOOL] [method=METHOD]
  mcp:tool SERVER TOOL [ARGUMENT=VALUE]...
A setting such as caller=tool.git or cwd=./src may come right after the action.`

var setting = regexp.MustCompile(`^[A-Za-z_][\w.-]*=`)

// parseAct reads an imagined request.
func parseAct(words []string, options *policy.Options) (*vocabulary.Act, error) {
	if len(words) == 0 {
		return nil, errors.New("expected an action, such as fs:read")
	}
	b := &actBuilder{options: options, fields: map[string]json.RawMessage{}}
	b.act = vocabulary.Act{Action: words[0], Caller: vocabulary.Agent}
	var operands, early, late []string
	for _, word := range words[1:] {
		switch {
		case !setting.MatchString(word) || operands != nil && strings.HasPrefix(words[0], "shell:"):
			operands = append(operands, word)
		case operands == nil:
			early = append(early, word)
		default:
			late = append(late, word)
		}
	}
	if err := b.describe(operands); err != nil {
		return nil, err
	}
	for i, word := range slices.Concat(early, late) {
		name, value, _ := strings.Cut(word, "=")
		if b.act.Action == vocabulary.MCPTool && i >= len(early) || b.act.Action == vocabulary.HTTPRequest && options.Fields[name] != "" {
			b.fields[name] = jsonValue(value, options.Fields[name] == "string" && b.act.Action == vocabulary.HTTPRequest)
		} else if err := b.set(name, value); err != nil {
			return nil, err
		}
	}
	if len(b.fields) > 0 {
		b.act.Input.Fields, _ = json.Marshal(b.fields) // each is valid
	}
	return &b.act, nil
}

// jsonValue reads a value as JSON if it is, and otherwise as a string.
func jsonValue(text string, isString bool) json.RawMessage {
	if json.Valid([]byte(text)) && !isString {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

type actBuilder struct {
	options *policy.Options
	act     vocabulary.Act
	fields  map[string]json.RawMessage
}

var usualOperations = map[string]string{
	vocabulary.FsRead: vocabulary.ReadContent, vocabulary.FsWrite: vocabulary.WriteContent,
	vocabulary.FsDelete: vocabulary.RemoveFile, vocabulary.FsMove: vocabulary.Rename,
}

func (b *actBuilder) describe(operands []string) (err error) {
	in, action := &b.act.Input, b.act.Action
	switch n := len(operands); {
	case usualOperations[action] != "" && n == 1:
		in.Path, in.Operation = b.options.Spell(b.absolute(operands[0])), usualOperations[action]
	case (action == vocabulary.NetConnect || action == vocabulary.NetTunnel) && n == 1:
		host, port, splitErr := net.SplitHostPort(operands[0])
		if splitErr != nil {
			host, port = operands[0], "443"
		}
		in.Host = strings.ToLower(host)
		return b.set("port", port)
	case action == vocabulary.HTTPRequest && n == 2:
		return b.request(operands[0], operands[1])
	case (action == vocabulary.ShellExec || action == vocabulary.ShellSpawn) && n > 0:
		in.Program, in.Args, in.Command, in.Cwd = operands[0], operands[1:], strings.Join(operands, " "), b.options.Workspace
		if in.ProgramPath = "/usr/bin/" + in.Program; strings.Contains(in.Program, "/") {
			in.ProgramPath = b.options.Spell(b.absolute(in.Program))
		}
	case (action == vocabulary.MCPCall || action == vocabulary.MCPTool) && n == 2:
		in.Server, in.Tool, in.Method = operands[0], operands[1], "tools/call"
	case action == vocabulary.MCPCall && n == 1:
		in.Server, in.Method = operands[0], "tools/list"
	default:
		return fmt.Errorf("cannot read %q as a request; the forms are\n%s", strings.Join(append([]string{action}, operands...), " "), ActForms)
	}
	return nil
}

func (b *actBuilder) request(method, address string) error {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return fmt.Errorf("%q is not a URL; write it as https://HOST/PATH", address)
	}
	in := &b.act.Input
	in.Method, in.Host, in.Path = method, strings.ToLower(target.Hostname()), cmp.Or(target.EscapedPath(), "/")
	in.Intercepted = target.Scheme == "https"
	return b.set("port", cmp.Or(target.Port(), map[string]string{"http": "80", "https": "443"}[target.Scheme]))
}

// absolute takes a relative path to be in the workspace.
func (b *actBuilder) absolute(path string) string {
	if strings.HasPrefix(path, "${") {
		path = os.Expand(path, func(name string) string { return b.options.Folders[name] })
	}
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(b.options.Home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(b.options.Workspace, path)
}

// set changes one field of the act.
func (b *actBuilder) set(name, value string) (err error) {
	in := &b.act.Input
	field := b.field(name)
	if field == nil && name != "caller" {
		return fmt.Errorf("%s has no field %q", b.act.Action, name)
	}
	if field != nil && field.Values != nil && !slices.Contains(field.Values, value) {
		return fmt.Errorf("the %s of %s is one of %s", name, b.act.Action, strings.Join(field.Values, ", "))
	}
	texts := map[string]*string{
		"caller": &b.act.Caller, "operation": &in.Operation, "ip": &in.IP, "method": &in.Method,
		"command": &in.Command, "program": &in.Program, "prompt": &in.Prompt, "uri": &in.URI,
	}
	switch name {
	case "port":
		in.Port, err = strconv.ParseInt(value, 10, 64)
	case "body_bytes":
		in.BodyBytes, err = strconv.ParseInt(value, 10, 64)
	case "git_tracking":
		in.GitTracking, err = strconv.ParseBool(value)
	case "cwd":
		in.Cwd = b.absolute(value)
	case "program_path":
		in.ProgramPath = b.options.Spell(b.absolute(value))
	case "credential_reads":
		in.CredentialReads = strings.Split(value, ",")
	default:
		if texts[name] == nil {
			return fmt.Errorf("%s follows from the rest of the request, and cannot be set", name)
		}
		*texts[name] = value
	}
	if err != nil {
		return fmt.Errorf("%q is not a value for %s", value, name)
	}
	return nil
}

func (b *actBuilder) field(name string) *vocabulary.Field {
	for _, signature := range vocabulary.Signatures() {
		if signature.Action == b.act.Action {
			return vocabulary.Find(signature.Input, name)
		}
	}
	return nil
}

// describe names an act in one line.
func describe(act *vocabulary.Act) string {
	const longest = 200
	text := act.Action + " " + act.Resource()
	switch in := &act.Input; act.Action {
	case vocabulary.HTTPRequest:
		text = act.Action + " " + in.Method + " " + act.Resource()
	case vocabulary.ShellExec, vocabulary.ShellSpawn:
		text = act.Action + " " + in.Command
	default:
		if in.Operation != "" && in.Operation != usualOperations[act.Action] {
			text += " (" + in.Operation + ")"
		}
	}
	if len(act.Input.Fields) > 0 {
		text += " " + string(act.Input.Fields)
	}
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if act.Caller != vocabulary.Agent {
		text += " by " + act.Caller
	}
	return text
}

// untypedTools notes the tool of an act, so that it can be tried without its server.
func untypedTools(tools map[string][]string, act *vocabulary.Act) map[string][]string {
	if act.Action == vocabulary.MCPTool {
		tools[act.Input.Server] = append(tools[act.Input.Server], act.Input.Tool)
	}
	return tools
}
