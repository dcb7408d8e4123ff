// Package floors names the files of a home directory that no permit reaches. Names are relative to it.
package floors

// Credentials hold keys, tokens or passwords. They can be neither read nor changed.
var Credentials = []string{
	".config/boxwood", ".ssh", ".gnupg", ".netrc", ".password-store", ".pki", ".vault-token", ".pgpass", ".my.cnf",
	".aws", ".azure", ".config/gcloud", ".oci", ".kube", ".docker/config.json", ".config/containers/auth.json",
	".terraform.d/credentials.tfrc.json", ".config/op", ".config/sops/age", ".config/rclone",
	".git-credentials", ".config/git/credentials", ".config/gh", ".config/glab-cli", ".config/hub",
	".npmrc", ".pypirc", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml",
	".yarnrc.yml", ".m2/settings.xml", ".gradle/gradle.properties", ".bash_history", ".zsh_history",
	".config/github-copilot", ".gemini/oauth_creds.json", ".claude.json",
	".claude/.credentials.json", ".codex/auth.json", ".pi/agent/auth.json", ".cache/huggingface/token",
	".local/share/keyrings", ".mozilla", ".config/google-chrome", ".config/chromium",
	"Library/Keychains", "Library/Cookies", "Library/Application Support/Google/Chrome",
	"Library/Application Support/Firefox",
}

// Startup holds code that the operator's shell or session runs by itself. It can be read, but not changed.
var Startup = []string{
	".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".bashrc.d",
	".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout", ".config/zsh", ".config/fish",
	".cshrc", ".tcshrc", ".login", ".kshrc", ".xprofile", ".xinitrc", ".pam_environment",
	".config/autostart", ".config/environment.d", ".config/systemd", "Library/LaunchAgents",
	".local/share/systemd", ".bash_completion", ".oh-my-zsh", ".cargo/env", ".nvm/nvm.sh",
	".gitconfig", ".config/git/config", ".claude/settings.json", ".codex/config.toml",
}
