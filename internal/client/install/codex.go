package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"effort/internal/support/shellword"
)

// Codex routes the Codex that an editor or the app starts, which no shell function reaches. Each is pointed at a
// launcher: a script that starts Codex through effort if that works, and bare if not.
type Codex struct {
	// Home is the user's, and Settings the folder in which programs keep their settings.
	Home, Settings string
	// CodexHome holds the launchers, so that they outlast effort's own files.
	CodexHome string
}

// FindCodex returns the current user's hosts.
func FindCodex(codexHome string) (Codex, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Codex{}, err
	}
	settings, err := os.UserConfigDir()
	return Codex{Home: home, Settings: settings, CodexHome: codexHome}, err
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
	// ExtensionSetting names the program that Codex's extension starts.
	ExtensionSetting = "chatgpt.cliExecutable"
	// AppVariable does so for the app.
	AppVariable = "CODEX_CLI_PATH"

	extensionFolders = "openai.chatgpt-*"
	appCopies        = "/Applications/ChatGPT.app/Contents/Resources/codex /Applications/Codex.app/Contents/Resources/codex"
)

// Edit is what became of one editor's settings. With an Err they are as they were.
type Edit struct {
	Editor, Path, Launcher string
	Err                    error
}

// Launcher returns the launcher for the app, and for any host that is set up by hand.
func (c Codex) Launcher() string { return filepath.Join(c.CodexHome, launcherFolder, launcherName) }

func (c Codex) editFor(e editor) Edit {
	return Edit{
		Editor:   e.name,
		Path:     filepath.Join(c.Settings, e.settingsFolder, "User", "settings.json"),
		Launcher: filepath.Join(c.CodexHome, launcherFolder, e.launcherName()),
	}
}

func (c Codex) extensions(e editor) string { return filepath.Join(c.Home, e.homeFolder, "extensions") }

func (c Codex) hasExtension(e editor) bool {
	found, _ := fs.Glob(os.DirFS(c.extensions(e)), extensionFolders)
	return len(found) > 0
}

// Install writes the launchers, and points every editor that has the extension at its own.
func (c Codex) Install(program string) (edits []Edit, err error) {
	if err := writeLauncher(c.Launcher(), program, appCopies); err != nil {
		return nil, err
	}
	for _, e := range editors {
		edit := c.editFor(e)
		if program, _ := extensionProgram(edit.Path); !c.hasExtension(e) && !isLauncher(program) {
			continue
		}
		if err := writeLauncher(edit.Launcher, program, shellword.Quote(c.extensions(e))+"/"+extensionFolders+"/bin/*/codex"); err != nil {
			return edits, err
		}
		edit.Err = pointExtension(edit.Path, edit.Launcher)
		edits = append(edits, edit)
	}
	return edits, nil
}

// Uninstall returns the settings that it restored or could not read, and the launchers for other hosts that it removed.
// It follows the settings to their launchers, since CodexHome may have been another at the install.
// An editor's launcher stays for as long as its settings may name it.
func (c Codex) Uninstall() (edits []Edit, removed []string, err error) {
	folders := []string{filepath.Dir(c.Launcher()), filepath.Join(c.Home, ".codex", launcherFolder)}
	names := []string{launcherName}
	for _, e := range editors {
		edit := c.editFor(e)
		edit.Launcher, edit.Err = restoreExtension(edit.Path)
		if edit.Launcher != "" || edit.Err != nil {
			edits = append(edits, edit)
		}
		if edit.Launcher != "" {
			folders = append(folders, filepath.Dir(edit.Launcher))
		}
		if edit.Err == nil {
			names = append(names, e.launcherName())
		}
	}
	for _, folder := range folders {
		for _, name := range names {
			path := filepath.Join(folder, name)
			if !isLauncher(path) {
				continue
			}
			switch failure := os.Remove(path); {
			case failure == nil && name == launcherName:
				removed = append(removed, path)
			case !errors.Is(failure, fs.ErrNotExist):
				err = errors.Join(err, failure)
			}
		}
		// A link is the user's own, and a folder stays unless it is empty.
		if info, failure := os.Lstat(folder); failure == nil && info.IsDir() {
			_ = os.Remove(folder)
		}
	}
	return edits, removed, err
}

// Host is an editor or the app, and the launcher that it starts. Launcher is empty for an editor that is not pointed at one.
type Host struct {
	Name, Launcher string
	// Err says why the launcher does not route Codex.
	Err error
}

// Check returns the hosts that name a launcher, and after an install the editors that should.
// AppProgram is the value of AppVariable.
func (c Codex) Check(appProgram string) (hosts []Host) {
	_, err := os.Lstat(c.Launcher())
	installed := err == nil
	for _, e := range editors {
		switch program, err := extensionProgram(c.editFor(e).Path); {
		case isLauncher(program):
			hosts = append(hosts, Host{e.name, program, checkLauncher(program)})
		case installed && program == "" && err == nil && c.hasExtension(e):
			hosts = append(hosts, Host{Name: e.name})
		}
	}
	if isLauncher(appProgram) {
		hosts = append(hosts, Host{AppVariable, appProgram, checkLauncher(appProgram)})
	} else if installed {
		hosts = append(hosts, Host{"any host that you set up by hand", c.Launcher(), checkLauncher(c.Launcher())})
	}
	return hosts
}
