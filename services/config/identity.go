package config

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"boxwood/services/sandbox"
)

// readIdentity reads name and box_dir. Their defaults hang on where the file is and on nothing in it,
// so each clone of a project is a box of its own, and no edit gives a box a fresh history.
func readIdentity(root *table) {
	c := root.config
	folder := folderLabel(c.Dir)
	if c.Name = root.string("name", folder); !isLabel(c.Name) {
		root.fail("name", "%q is not a valid name; %s", c.Name, labelRule)
	}
	sum := sha256.Sum256([]byte(filepath.Join(c.Dir, filepath.Base(c.File))))
	id := fmt.Sprintf("%.16s-%x", folder, sum[:6])
	c.StateRoot = root.links.resolve(userDir("XDG_STATE_HOME", c.Home, ".local/state"))
	c.DataDir = filepath.Join(root.links.resolve(userDir("XDG_DATA_HOME", c.Home, ".local/share")), id)
	c.names = strings.NewReplacer("${BOX_DATA}", c.DataDir)

	if c.BoxDir = root.path("box_dir", ""); c.BoxDir == "" {
		c.BoxDir = filepath.Join(c.StateRoot, "boxes", id)
		c.Create = append(c.Create, filepath.Dir(c.BoxDir))
		return
	}
	if !isDir(filepath.Dir(c.BoxDir)) {
		root.fail("box_dir", "its parent %q does not exist; create it, or remove box_dir to use the default", filepath.Dir(c.BoxDir))
	}
	if info, err := os.Stat(c.BoxDir); err == nil && !info.IsDir() {
		root.fail("box_dir", "%q is a file; name a folder", c.BoxDir)
	}
}

// StateRoot returns what Config.StateRoot would be, for a command that concerns no one box.
func StateRoot() (string, error) {
	home, err := operatorHome()
	return resolve(userDir("XDG_STATE_HOME", home, ".local/state")), err
}

func userDir(variable, home, fallback string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		base = filepath.Join(home, fallback)
	}
	return filepath.Join(base, "boxwood")
}

// folderLabel makes a valid name from the config's folder, or from the project that holds a .box.
func folderLabel(dir string) string {
	if filepath.Base(dir) == ProjectDir {
		dir = filepath.Dir(dir)
	}
	label := strings.Map(func(r rune) rune {
		if madeOf(string(r), "._-") {
			return r
		}
		return '-'
	}, filepath.Base(dir))
	return cmp.Or(strings.Trim(label[:min(len(label), maxLabel)], "-"), "box")
}

func readWorkspace(root, agent *table) {
	c := root.config
	if c.Workspace = agent.path("workspace", c.Dir); c.Workspace == "" {
		current, err := os.Getwd()
		if err != nil {
			agent.fail("workspace", "is not set, and the current folder is unusable (%v); set it", err)
		}
		c.Workspace = root.links.resolve(current)
	}
	checkWorkspace(agent, c.Workspace)
	c.GitDir = gitDir(c.Workspace)
	c.names = strings.NewReplacer("${BOX_WORKSPACE}", c.Workspace, "${BOX_DATA}", c.DataDir, "${BOX_GIT_DIR}", c.GitDir)
	switch {
	case sandbox.Within(c.BoxDir, c.Workspace):
		root.fail("box_dir", "%q is at or under the workspace %q; name a folder outside it", c.BoxDir, c.Workspace)
	case sandbox.Within(c.Workspace, c.BoxDir):
		root.fail("box_dir", "%q holds the workspace; name a folder beside it", c.BoxDir)
	case sandbox.Within(c.File, c.BoxDir):
		root.fail("box_dir", "%q holds this box.toml; name a folder of its own", c.BoxDir)
	}
}

func checkWorkspace(t *table, workspace string) {
	switch {
	case !isDir(workspace):
		t.fail("workspace", "%q is not an existing folder; create it, or correct the path", workspace)
	case workspace == t.config.Home:
		t.fail("workspace", "%q is your home folder; name a project's folder, or run the box from one", workspace)
	}
}

func readPolicy(root *table) {
	c := root.config
	if c.Policy = root.path("policy", c.Dir); c.Policy == "" {
		return
	}
	if info, err := os.Stat(c.Policy); err != nil || !info.Mode().IsRegular() {
		root.fail("policy", "%q is not an existing file; name one, relative to this box.toml", c.Policy)
	} else if info.Size() > maxPolicyBytes {
		root.fail("policy", "%q is larger than %d MiB; match patterns instead of listing each value", c.Policy, maxPolicyBytes>>20)
	}
	if sandbox.Within(c.Policy, c.BoxDir) {
		root.fail("policy", "%q is inside box_dir; move it beside this box.toml", c.Policy)
	}
}

// gitDir returns the folder that holds the workspace's repository. The agent can rewrite a .git file,
// so it counts only if the repository that it names, outside the workspace, names this worktree back.
func gitDir(workspace string) string {
	own := filepath.Join(workspace, ".git")
	private := gitLink(own, "gitdir: ")
	if private == "" || sandbox.Within(private, workspace) || filepath.Base(filepath.Dir(private)) != "worktrees" ||
		gitLink(filepath.Join(private, "gitdir"), "") != own {
		return own
	}
	if common := filepath.Dir(filepath.Dir(private)); isDir(filepath.Join(common, "objects")) {
		return common
	}
	return own
}

func gitLink(file, prefix string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	data, _ := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !ok {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return resolve(filepath.Clean(target))
}
