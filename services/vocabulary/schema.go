package vocabulary

// A Type is the type of a field as rules see it.
type Type uint8

// The types. An Enum's values are in Field.Values.
const (
	String Type = iota
	Long
	Bool
	Strings
	Enum
)

// A Value holds a field of any Type. A Bool is the Number 0 or 1.
type Value struct {
	Text    string
	Number  int64
	Texts   []string
	Present bool
}

// A Field is one thing that a rule can read of an act or of its output.
type Field struct {
	Name     string
	Type     Type
	Optional bool
	Enum     string // the name of an Enum's type
	Values   []string
	Read     func(*Act, *Output) Value
}

// Find returns the field with a name, or nil.
func Find(fields []Field, name string) *Field {
	for i := range fields {
		if fields[i].Name == name {
			return &fields[i]
		}
	}
	return nil
}

// A Signature is an action and its fields. The schema, and the values that rules see, derive from it.
type Signature struct {
	Action string
	Input  []Field
	Output []Field
}

// Signatures returns every action of the namespace Box.
func Signatures() []Signature {
	result := []Field{{Name: "result", Type: Enum, Enum: "FsResponseResult", Values: []string{Completed, DescriptorIssued, Indeterminate},
		Read: func(_ *Act, out *Output) Value { return Value{Text: out.Result, Present: out.Result != ""} }}}
	// A request that got no reply has no status, while a command that ended always has one.
	status := []Field{{Name: "status", Type: Long, Read: func(act *Act, out *Output) Value {
		return Value{Number: out.Status, Present: out.Status != 0 || act.Action != HTTPRequest}
	}}}
	caller := Field{Name: "caller", Read: func(act *Act, _ *Output) Value { return Value{Text: act.Caller, Present: true} }}
	path := text("path", func(in *Input) string { return in.Path })
	host := text("host", func(in *Input) string { return in.Host })
	port := number("port", func(in *Input) int64 { return in.Port })
	method := text("method", func(in *Input) string { return in.Method })
	tracking := flag("git_tracking", func(in *Input) bool { return in.GitTracking })
	file := func(action, enum string, operations ...string) Signature {
		operation := text("operation", func(in *Input) string { return in.Operation })
		operation.Type, operation.Enum, operation.Values = Enum, enum, operations
		return Signature{action, []Field{path, operation, tracking, caller}, result}
	}
	command := func(more ...Field) []Field {
		return append([]Field{
			text("command", func(in *Input) string { return in.Command }),
			text("program", func(in *Input) string { return in.Program }),
			argument("arg1", 0),
			argument("arg2", 1),
			number("arg_count", func(in *Input) int64 { return int64(len(in.Args)) }),
			text("cwd", func(in *Input) string { return in.Cwd }),
		}, more...)
	}
	return []Signature{
		file(FsRead, "FsReadOperation", ReadContent, ReadMetadata, Enumerate, ReadLink, ChangeDir, Exec),
		file(FsWrite, "FsWriteOperation", WriteContent, CreateDir, SetPermissions, Symlink),
		file(FsDelete, "FsDeleteOperation", RemoveFile, RemoveDir),
		file(FsMove, "FsMoveOperation", Rename),
		file(FsOther, "FsOtherOperation", "other"),
		{NetConnect, []Field{host, port,
			optional("ip", func(in *Input) string { return in.IP }),
			optional("ip4", func(in *Input) string { return ip4(in.IP) }),
			optional("ip6", func(in *Input) string { return ip6(in.IP) }),
			caller}, nil},
		{NetTunnel, []Field{host, port, caller}, nil},
		{HTTPRequest, []Field{host, port, method, path,
			number("body_bytes", func(in *Input) int64 { return in.BodyBytes }),
			flag("intercepted", func(in *Input) bool { return in.Intercepted }),
			caller}, status},
		{ShellExec, command(caller), status},
		{ShellSpawn, command(
			text("program_path", func(in *Input) string { return in.ProgramPath }),
			Field{Name: "credential_reads", Type: Strings, Optional: true, Read: credentialReads},
			caller), status},
		{MCPCall, []Field{text("server", func(in *Input) string { return in.Server }), method,
			optional("tool", func(in *Input) string { return in.Tool }),
			optional("prompt", func(in *Input) string { return in.Prompt }),
			optional("uri", func(in *Input) string { return in.URI }),
			caller}, nil},
	}
}

func text(name string, get func(*Input) string) Field {
	return Field{Name: name, Read: func(act *Act, _ *Output) Value { return Value{Text: get(&act.Input), Present: true} }}
}

func optional(name string, get func(*Input) string) Field {
	return Field{Name: name, Optional: true, Read: func(act *Act, _ *Output) Value {
		text := get(&act.Input)
		return Value{Text: text, Present: text != ""}
	}}
}

func number(name string, get func(*Input) int64) Field {
	return Field{Name: name, Type: Long, Read: func(act *Act, _ *Output) Value { return Value{Number: get(&act.Input), Present: true} }}
}

func argument(name string, index int) Field {
	return Field{Name: name, Optional: true, Read: func(act *Act, _ *Output) Value {
		if index >= len(act.Input.Args) {
			return Value{}
		}
		return Value{Text: act.Input.Args[index], Present: true}
	}}
}

func flag(name string, get func(*Input) bool) Field {
	return Field{Name: name, Type: Bool, Read: func(act *Act, _ *Output) Value {
		if get(&act.Input) {
			return Value{Number: 1, Present: true}
		}
		return Value{Present: true}
	}}
}

func credentialReads(act *Act, _ *Output) Value {
	return Value{Texts: act.Input.CredentialReads, Present: len(act.Input.CredentialReads) > 0}
}
