package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"effort/internal/atomicfile"
	"effort/internal/shellword"
)

// Codex routes the Codex that an editor or the app starts, which no shell function reaches. Each is pointed at a
// launcher: a script that starts Codex through effort if that works, and bare if not.
type Codex struct {
	// Home is the user's, and Settings the folder in which programs keep their settings.
	Home, Settings string
	// CodexHome holds the launchers, so that they outlast effort's own files.
	CodexHome string
}

// editor is VS Code or one of its forks.
type editor struct{ name, settingsFolder, homeFolder string }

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

	extensionFolders = "openai.chatgpt-*"
	appCopies        = "/Applications/ChatGPT.app/Contents/Resources/codex /Applications/Codex.app/Contents/Resources/codex"
)

// Edit is what became of one editor's settings. With an Err they are as they were.
type Edit struct {
	Editor, Path, Launcher string
	Err                    error
}

// Launcher returns the launcher for the app, and for any host that is set up by hand.
func (c Codex) Launcher() string { return filepath.Join(c.CodexHome, "effort", "codex") }

func (c Codex) editFor(e editor) Edit {
	return Edit{
		Editor:   e.name,
		Path:     filepath.Join(c.Settings, e.settingsFolder, "User", "settings.json"),
		Launcher: c.Launcher() + "-" + strings.TrimPrefix(e.homeFolder, "."),
	}
}

// Install writes the launchers, and points every editor that has the extension at its own.
func (c Codex) Install(program string) (edits []Edit, err error) {
	if err := writeLauncher(c.Launcher(), program, appCopies); err != nil {
		return nil, err
	}
	for _, e := range editors {
		extensions := filepath.Join(c.Home, e.homeFolder, "extensions")
		if found, _ := fs.Glob(os.DirFS(extensions), extensionFolders); len(found) == 0 {
			continue
		}
		edit := c.editFor(e)
		if err := writeLauncher(edit.Launcher, program, shellword.Quote(extensions)+"/"+extensionFolders+"/bin/*/codex"); err != nil {
			return edits, err
		}
		edit.Err = pointExtension(edit.Path, edit.Launcher)
		edits = append(edits, edit)
	}
	return edits, nil
}

// Uninstall returns the settings that it restored or could not read, and whether there was a Launcher to remove.
// An editor's launcher stays for as long as its settings may name it.
func (c Codex) Uninstall() (edits []Edit, removed bool, err error) {
	for _, e := range editors {
		edit := c.editFor(e)
		var restored bool
		restored, edit.Err = restoreExtension(edit.Path, edit.Launcher)
		if restored || edit.Err != nil {
			edits = append(edits, edit)
		}
		if edit.Err == nil {
			_ = os.Remove(edit.Launcher) // Most editors have none.
		}
	}
	err = os.Remove(c.Launcher())
	_ = os.Remove(filepath.Dir(c.Launcher())) // It stays unless it is empty.
	if errors.Is(err, fs.ErrNotExist) {
		return edits, false, nil
	}
	return edits, err == nil, err
}

// A host speaks the protocol of the Codex that it ships, so that copy comes before the one in PATH.
// The trial start keeps a mistake in effort's config from taking Codex down with it.
const launcherScript = `#!/bin/sh
# Starts Codex through effort, or bare if effort is gone or does not start.
# Written by "effort install codex", and removed by "effort uninstall codex".
effort=%s
codex=
for copy in %s; do
  if [ -x "$copy" ] && { [ -z "$codex" ] || [ "$copy" -nt "$codex" ]; } && "$copy" --version </dev/null >/dev/null 2>&1; then
    codex=$copy
  fi
done
[ -n "$codex" ] || codex=$(command -v codex) || codex=%s
if [ -x "$effort" ] && "$effort" run --program "$codex" codex --version </dev/null >/dev/null; then
  exec "$effort" run --program "$codex" codex "$@"
fi
exec "$codex" "$@"
`

// writeLauncher takes the host's own copies of Codex as shell patterns.
func writeLauncher(path, program, copies string) error {
	// A host's PATH is often shorter than a terminal's.
	lastResort, err := exec.LookPath("codex")
	if err != nil {
		lastResort = "codex"
	}
	err = atomicfile.Write(path, fmt.Appendf(nil, launcherScript, shellword.Quote(program), copies, shellword.Quote(lastResort)))
	if err == nil {
		err = os.Chmod(path, 0o700)
	}
	if err != nil {
		return fmt.Errorf("write Codex's launcher: %w: make that folder writable", err)
	}
	return nil
}
