package config

// Filesystem is what a process's own system calls reach. Every entry exists, except that one in Deny
// may not, and one in Config.Create does not yet.
type Filesystem struct {
	Read      []Grant
	Write     []Grant
	ReadFile  []Grant
	WriteFile []Grant
	List      []Grant
	Metadata  []Grant // the agent only
	Exec      []Grant // the agent only
	Deny      []Grant
	Mediated  []Grant // every operation is a policy decision
}

// Grant is one entry of a filesystem list.
type Grant struct {
	Path    string // absolute, with every link followed
	Written string // absolute, as box.toml names it; differs from Path when a link was followed
	Dir     bool
}

// List is a filesystem list with its key in box.toml.
type List struct {
	Key    string
	Grants []Grant
}

// Lists returns every list, empty or not, in the order that the docs give them.
func (f Filesystem) Lists() []List {
	return []List{
		{"read", f.Read}, {"write", f.Write}, {"read_file", f.ReadFile}, {"write_file", f.WriteFile},
		{"list", f.List}, {"metadata", f.Metadata}, {"exec", f.Exec}, {"deny", f.Deny}, {"mediated", f.Mediated},
	}
}
