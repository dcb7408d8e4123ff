package starter

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"boxwood/services/config"
)

var pythonMarkers = []string{"pyproject.toml", "requirements*.txt", "setup.py", "Pipfile"}

// addRegistries permits downloads for each kind of package that the project uses, from the registry
// that the operator's own tools are set to, and gives each a cache of the box's own.
func (p *plan) addRegistries() {
	if p.has("package.json") {
		p.addNpm()
	}
	if p.has("go.mod", "go.work") {
		p.addGo()
	}
	if p.has(pythonMarkers...) {
		p.addPip()
	}
	if p.has("Cargo.toml") {
		p.Env["CARGO_HOME"] = "${BOX_DATA}/cargo"
		p.download("https://index.crates.io", "https://static.crates.io")
	}
}

func (p *plan) addNpm() {
	p.Env["npm_config_cache"], p.Env["npm_config_audit"] = "${BOX_DATA}/npm", "false"
	p.Env["npm_config_update_notifier"] = "false" // npm cannot update itself in the box
	if registry := p.download(p.ask(p.Workspace, "npm", "config", "get", "registry")); registry.Host != "" {
		p.Env["npm_config_registry"] = registry.url()
		if registry.Host == config.HostLoopback {
			p.Env["npm_config_replace_registry_host"] = "always" // the lock file says localhost
		}
	}
	if p.has("yarn.lock") {
		p.download("https://registry.yarnpkg.com")
	}
	if p.has("pnpm-lock.yaml", "yarn.lock") {
		p.Env["XDG_DATA_HOME"] = "${BOX_DATA}/share"
	}
}

func (p *plan) addGo() {
	p.Env["GOPATH"], p.Env["GOCACHE"] = "${BOX_DATA}/go", "${BOX_DATA}/go-build"
	proxies := strings.FieldsFunc(p.ask("/", "go", "env", "GOPROXY"), func(r rune) bool { return r == ',' || r == '|' })
	switch proxy := p.download(append(proxies, "")[0]); {
	case proxy.Host == "":
	case p.ask("/", "go", "env", "-changed", "GOPROXY") == "":
		// Go's own proxy redirects large modules to this bucket.
		p.download("https://storage.googleapis.com/proxy-golang-org-prod")
	default:
		p.Env["GOPROXY"] = proxy.url()
	}
	// GOSUMDB is "off", or NAME[+KEY] [URL].
	switch database := strings.Fields(p.ask("/", "go", "env", "GOSUMDB")); {
	case len(database) == 0:
		return
	case len(database) > 1:
		p.download(database[1])
	case database[0] != "off":
		name, _, _ := strings.Cut(database[0], "+")
		p.download("https://" + name)
	}
	if p.ask("/", "go", "env", "-changed", "GOSUMDB") != "" {
		p.Env["GOSUMDB"] = p.ask("/", "go", "env", "GOSUMDB")
	}
}

func (p *plan) addPip() {
	const public = "https://pypi.org/simple"
	p.Env["PIP_CACHE_DIR"], p.Env["PIP_DISABLE_PIP_VERSION_CHECK"] = "${BOX_DATA}/pip", "1"
	index, ok := parseEndpoint(os.Getenv("PIP_INDEX_URL"))
	if !ok {
		index, ok = parseEndpoint(p.ask("/", "pip", "config", "get", "global.index-url"))
	}
	if !ok || index.url() == public {
		p.download("https://pypi.org", "https://files.pythonhosted.org")
		return
	}
	p.Env["PIP_INDEX_URL"], p.Env["UV_DEFAULT_INDEX"] = index.url(), index.url()
	if index.Scheme == "http" {
		p.Env["PIP_TRUSTED_HOST"] = index.Host
	}
	// An index keeps its files beside its own path.
	index.Path = ""
	p.download(index.url())
}

// download permits GET and HEAD beneath each address, and returns the last.
func (p *plan) download(addresses ...string) (last endpoint) {
	for _, address := range addresses {
		var ok bool
		if last, ok = parseEndpoint(address); ok && !slices.Contains(p.Registries, last) {
			p.Registries = append(p.Registries, last)
		}
	}
	return last
}

// ask returns what one of the operator's programs prints, or "" if it is absent or fails.
func (p *plan) ask(dir, name string, args ...string) string {
	program := p.find(name)
	if program == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "PATH="+strings.Join(p.path, ":"), "npm_config_update_notifier=false")
	out, err := command.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
