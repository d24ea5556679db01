package codex

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"effort/internal/client"
)

// hosts are the editors and the app, which start a Codex that no shell function reaches. Each is pointed at a
// launcher: a script that starts Codex through effort if that works, and bare if not.
type hosts struct {
	// home is the user's, and settings the folder in which programs keep their settings.
	home, settings string
	// codexHome holds the launchers, so that they outlast effort's own files.
	codexHome string
}

func findHosts() (hosts, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return hosts{}, err
	}
	settings, err := os.UserConfigDir()
	return hosts{home, settings, configDir()}, err
}

// editor is VS Code or one of its forks.
type editor struct{ name, settingsFolder, homeFolder string }

func (e editor) launcherName() string {
	return launcherName + "-" + strings.TrimPrefix(e.homeFolder, ".")
}

var editors = []editor{
	{"VS Code", "Code", ".vscode"},
	{"VS Code Insiders", "Code - Insiders", ".vscode-insiders"},
	{"VSCodium", "VSCodium", ".vscode-oss"},
	{"Cursor", "Cursor", ".cursor"},
	{"Windsurf", "Windsurf", ".windsurf"},
}

const (
	// extensionSetting names the program that Codex's extension starts.
	extensionSetting = "chatgpt.cliExecutable"
	// appVariable does so for the app.
	appVariable = "CODEX_CLI_PATH"

	extensionFolders = "openai.chatgpt-*"
	appCopies        = "/Applications/ChatGPT.app/Contents/Resources/codex /Applications/Codex.app/Contents/Resources/codex"
)

// launcher returns the launcher for the app, and for any host that is set up by hand.
func (h hosts) launcher() string { return filepath.Join(h.codexHome, launcherFolder, launcherName) }

func (h hosts) settingsOf(e editor) string {
	return filepath.Join(h.settings, e.settingsFolder, "User", "settings.json")
}

func (h hosts) extensions(e editor) string { return filepath.Join(h.home, e.homeFolder, "extensions") }

func (h hosts) hasExtension(e editor) bool {
	found, _ := fs.Glob(os.DirFS(h.extensions(e)), extensionFolders)
	return len(found) > 0
}

// checkHosts covers the hosts that name a launcher, and after an install the editors that should.
func checkHosts() (findings []client.Finding) {
	h, err := findHosts()
	if err != nil {
		return nil // Without a home folder nothing was installed.
	}
	const again = "run `effort install codex` again"
	const repair = again + ", or `effort uninstall codex`"
	check := func(host, launcher, fix string) {
		finding := client.Finding{Topic: "launcher", Detail: launcher + ", for " + host}
		if err := checkLauncher(launcher); err != nil {
			finding.Detail, finding.Fix, finding.Broken = finding.Detail+", "+err.Error(), fix, true
		}
		findings = append(findings, finding)
	}
	_, err = os.Lstat(h.launcher())
	installed := err == nil
	for _, e := range editors {
		switch program, err := extensionProgram(h.settingsOf(e)); {
		case isLauncher(program):
			check(e.name, program, repair)
		case installed && program == "" && err == nil && h.hasExtension(e):
			findings = append(findings, client.Finding{Topic: "launcher", Detail: e.name + " has Codex's extension, which is not routed", Fix: again})
		}
	}
	if program := os.Getenv(appVariable); isLauncher(program) {
		check(appVariable, program, again+" and set that variable as it says, or unset it")
	} else if installed {
		check("any host that you set up by hand", h.launcher(), repair)
	}
	return findings
}
