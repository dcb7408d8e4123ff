package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"

	"github.com/BurntSushi/toml"
)

// ProjectDir is the folder in which a project keeps its box.toml and policy.dw.
const ProjectDir = ".box"

// Find returns the config that a command should use: named, unless it is empty; else ./box.toml or
// ./.box/box.toml.
func Find(named string) (string, error) {
	if named != "" {
		return named, nil
	}
	for _, file := range []string{"box.toml", filepath.Join(ProjectDir, "box.toml")} {
		if _, err := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) {
			return file, nil
		}
	}
	here, _ := os.Getwd() // only for the hint
	for dir := range ancestors(here) {
		if _, err := os.Lstat(filepath.Join(dir, ProjectDir, "box.toml")); err == nil {
			return "", fmt.Errorf("no box.toml or .box/box.toml in this folder; run this in %s, which has one", dir)
		}
	}
	return "", errors.New("no box.toml or .box/box.toml in this folder; run `box init`, or name one with --config")
}

// loader is the state that the tables of one file share.
type loader struct {
	config *Config
	opened []*table
	faults []fault
	links  links

	skipMissing bool // absent grants and tools are left out
	grants      []grantSite
	claims      []claim  // every destination so far
	callers     []string // every process so far
}

// Load reads and checks a box.toml. A refusal of its content is an *Error.
func Load(file string) (*Config, error) {
	root, err := open(file)
	if err != nil {
		return nil, err
	}
	c := root.config
	readIdentity(root)
	root.skipMissing = root.bool("skip_missing", false)
	agent := root.table("agent")
	readWorkspace(root, agent)
	readPolicy(root)
	c.Data = readData(root.table("data"))
	c.Agent = readProcess(agent, roleAgent, nil)
	c.Tools = readTools(root)
	c.Servers = readServers(root)
	c.Egress = readEgress(root)
	c.Tunnels = readTunnels(root)
	c.Inbound = readInbound(root.table("network"))
	c.Telemetry = readTelemetry(root)
	c.History = readHistory(root.table("history"))
	c.Approval = readApproval(root.table("approval"))
	c.Fleet = readFleet(root)
	checkGrants(root.loader)

	// A misspelt key comes first: it is the cause of the "missing" that follows from it.
	for _, t := range root.opened {
		if f, found := t.unknown(); found {
			return nil, c.refusal(f)
		}
	}
	return root.result()
}

// Locate reads only which box a box.toml names: File, Dir, Name, BoxDir, Home, StateRoot and DataDir.
// It lets the operator stop a box, or read its records, after a tool or a granted folder has gone.
func Locate(file string) (*Config, error) {
	root, err := open(file)
	if err != nil {
		return nil, err
	}
	readIdentity(root)
	return root.result()
}

func (l *loader) result() (*Config, error) {
	if len(l.faults) > 0 {
		return nil, l.config.refusal(l.faults[0])
	}
	return l.config, nil
}

func (l *loader) note(format string, args ...any) {
	l.config.Notes = append(l.config.Notes, fmt.Sprintf(format, args...))
}

// open parses a file and returns its top-level table.
func open(file string) (*table, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	home, err := operatorHome()
	if err != nil {
		return nil, err
	}
	known := links{}
	c := &Config{File: known.resolve(file), Dir: known.resolve(filepath.Dir(file)), Home: known.resolve(home)}
	// A .box that is a link to a shared folder still belongs to this project.
	if dir := filepath.Dir(file); filepath.Base(dir) == ProjectDir {
		c.Dir = filepath.Join(known.resolve(filepath.Dir(dir)), ProjectDir)
	}
	if c.Text, err = readText(file); err != nil {
		return nil, err
	}
	if line, problem := screen(c.Text); problem != "" {
		return nil, &Error{File: c.File, Line: line, Problem: problem}
	}
	root := &table{loader: &loader{config: c, links: known}}
	root.opened = []*table{root}
	if _, err := toml.Decode(c.Text, &root.values); err != nil {
		syntax, _ := errors.AsType[toml.ParseError](err)
		return nil, &Error{File: c.File, Line: max(syntax.Position.Line, 1), Key: syntax.LastKey, Problem: syntax.Message + "; correct the TOML there"}
	}
	return root, nil
}

// operatorHome falls back on the account's entry, since a service manager may set no HOME.
func operatorHome() (string, error) {
	home := os.Getenv("HOME")
	if home == "" {
		if account, err := user.Current(); err == nil {
			home = account.HomeDir
		}
	}
	if !filepath.IsAbs(home) {
		return "", errors.New("HOME is not set to an absolute path; set it to your home folder")
	}
	return home, nil
}
