package cli

import (
	"fmt"
	"runtime"

	"effort/internal/client/install"
	"effort/internal/client/launch"
	"effort/internal/support/shellword"
	"effort/internal/view/report"
)

// hasLauncher says whether a client's editor and app can be routed. The launcher is a shell script.
func hasLauncher(client string) bool { return client == "codex" && runtime.GOOS != "windows" }

func (done *installation) addLaunchers(program string) error {
	hosts, err := install.FindCodex(launch.CodexHome())
	if err != nil {
		return err
	}
	edits, err := hosts.Install(program)
	if err != nil {
		return err
	}
	done.Paths = append(done.Paths, hosts.Launcher())
	for _, edit := range edits {
		done.Paths = append(done.Paths, edit.Launcher)
		if edit.Err != nil {
			done.leave("%s is not routed: %s was left alone, because %v. Set %q to %q in it.", edit.Editor, edit.Path, edit.Err, install.ExtensionSetting, edit.Launcher)
			continue
		}
		done.Paths = append(done.Paths, edit.Path)
		done.say("Restart %s, and its Codex is routed: %s in %s now names effort's launcher.", edit.Editor, install.ExtensionSetting, edit.Path)
	}
	if len(edits) == 0 {
		done.leave("No editor with Codex's extension was found. To route one, set %q to %q in its settings.", install.ExtensionSetting, hosts.Launcher())
	}
	if runtime.GOOS == "darwin" {
		done.leave("To route Codex's app until you log out, run `launchctl setenv %s %s` and restart it.", install.AppVariable, shellword.Quote(hosts.Launcher()))
	} else {
		done.leave("To route Codex's app, start it with %s=%s.", install.AppVariable, shellword.Quote(hosts.Launcher()))
	}
	return nil
}

func (done *installation) removeLaunchers() error {
	hosts, err := install.FindCodex(launch.CodexHome())
	if err != nil {
		return err
	}
	edits, removed, err := hosts.Uninstall()
	for _, edit := range edits {
		if edit.Err != nil {
			done.leave("%s may still be routed: %s was left alone, because %v. Remove %q from it if it names effort's launcher.", edit.Editor, edit.Path, edit.Err, install.ExtensionSetting)
			continue
		}
		done.Paths = append(done.Paths, edit.Path, edit.Launcher)
		done.say("Removed %s from %s. Restart %s.", install.ExtensionSetting, edit.Path, edit.Editor)
	}
	for _, launcher := range removed {
		done.Paths = append(done.Paths, launcher)
		done.leave("Removed %s. If you pointed %s or another editor at it yourself, undo that.", launcher, install.AppVariable)
	}
	return err
}

func (done *installation) say(format string, args ...any) {
	done.text += report.Clean(fmt.Sprintf(format, args...)) + "\n"
}

// leave tells of a step that is left to the user.
func (done *installation) leave(format string, args ...any) {
	done.Steps = append(done.Steps, fmt.Sprintf(format, args...))
	done.say(format, args...)
}
