package codex

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"

	"effort/internal/client/install"
	"effort/internal/support/atomicfile"
	"effort/internal/support/shellword"
)

// installRecipe adds the launchers to the shell function, except on Windows: a launcher is a shell script.
func installRecipe() install.Recipe {
	if runtime.GOOS == "windows" {
		return install.Recipe{}
	}
	return install.Recipe{Add: addLaunchers, Remove: removeLaunchers, Adds: launcherAdditions}
}

func launcherAdditions() []install.Addition {
	h, err := findHosts()
	if err != nil {
		return nil // addLaunchers reports it.
	}
	additions := []install.Addition{{Path: filepath.Dir(h.launcher()), What: "scripts that start Codex routed, for its app and editors"}}
	for _, e := range editors {
		if h.hasExtension(e) {
			additions = append(additions, install.Addition{Path: h.settingsOf(e), What: extensionSetting + ", which names such a script and is kept out of Settings Sync"})
		}
	}
	return additions
}

// addLaunchers writes the launchers, and points every editor that has the extension at its own.
func addLaunchers(done *install.Result, program string) error {
	h, err := findHosts()
	if err != nil {
		return err
	}
	if err := writeLauncher(h.launcher(), program, appCopies); err != nil {
		return err
	}
	done.Paths = append(done.Paths, h.launcher())
	found := false
	for _, e := range editors {
		settings, launcher := h.settingsOf(e), filepath.Join(h.codexHome, launcherFolder, e.launcherName())
		if named, _ := extensionProgram(settings); !h.hasExtension(e) && !isLauncher(named) {
			continue
		}
		if err := writeLauncher(launcher, program, shellword.Quote(h.extensions(e))+"/"+extensionFolders+"/bin/*/codex"); err != nil {
			return err
		}
		found, done.Paths = true, append(done.Paths, launcher)
		if err := pointExtension(settings, launcher); err != nil {
			done.Leave("%s is not routed: %s was left alone, because %v. Set %q to %q in it.", e.name, settings, err, extensionSetting, launcher)
			continue
		}
		done.Paths = append(done.Paths, settings)
		done.Say("Restart %s, and its Codex is routed: %s in %s now names effort's launcher.", e.name, extensionSetting, settings)
	}
	if !found {
		done.Leave("No editor with Codex's extension was found. To route one, set %q to %q in its settings.", extensionSetting, h.launcher())
	}
	if runtime.GOOS == "darwin" {
		done.Leave("To route Codex's app until you log out, run `launchctl setenv %s %s` and restart it.", appVariable, shellword.Quote(h.launcher()))
	} else {
		done.Leave("To route Codex's app, start it with %s=%s.", appVariable, shellword.Quote(h.launcher()))
	}
	return nil
}

// removeLaunchers follows the editors' settings to their launchers, since CODEX_HOME may have been another at the
// install. An editor's launcher stays for as long as its settings may name it.
func removeLaunchers(done *install.Result) error {
	h, err := findHosts()
	if err != nil {
		return err
	}
	folders := []string{filepath.Dir(h.launcher()), filepath.Join(h.home, ".codex", launcherFolder)}
	names := []string{launcherName}
	for _, e := range editors {
		settings := h.settingsOf(e)
		launcher, err := restoreExtension(settings)
		if err != nil {
			done.Leave("%s may still be routed: %s was left alone, because %v. Remove %q from it if it names effort's launcher.", e.name, settings, err, extensionSetting)
			continue
		}
		names = append(names, e.launcherName())
		if launcher != "" {
			folders, done.Paths = append(folders, filepath.Dir(launcher)), append(done.Paths, settings, launcher)
			done.Say("Removed %s from %s. Restart %s.", extensionSetting, settings, e.name)
		}
	}
	for _, folder := range folders {
		for _, name := range names {
			path := filepath.Join(folder, name)
			if !isLauncher(path) {
				continue
			}
			switch failure := atomicfile.Remove(path); {
			case failure == nil && name == launcherName:
				done.Paths = append(done.Paths, path)
				done.Leave("Removed %s. If you pointed %s or another editor at it yourself, undo that.", path, appVariable)
			case !errors.Is(failure, fs.ErrNotExist):
				err = errors.Join(err, failure)
			}
		}
		install.RemoveIfEmpty(folder)
	}
	return err
}
