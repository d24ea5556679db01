package claude

import (
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/config"
)

// projectFiles are the settings that a repository can bring, weakest first.
var projectFiles = []string{filepath.Join(".claude", "settings.json"), filepath.Join(".claude", "settings.local.json")}

// settingsVariables returns what Claude Code's settings add to its environment under these arguments, weakest first.
func settingsVariables(args []string) (variables []config.ClientVariable) {
	for _, layer := range readLayers(args).all() {
		inProject := slices.Contains(projectFiles, layer.name) && !sameFile(layer.name, userSettings())
		env := layer.Get("env").Map()
		for _, name := range slices.Sorted(maps.Keys(env)) {
			variables = append(variables, config.ClientVariable{Name: variableName(name), Value: env[name].String(), File: layer.name, InProject: inProject})
		}
	}
	return variables
}

// undoProjectVariables takes out of this process's environment whatever a project's settings put into that of the
// client which started it. Each such variable goes back to the user's own value, or is removed. Policy is then
// read from the files, by settingsVariables.
func undoProjectVariables(parent int) {
	atStart := launch.EnvironOf(parent)
	planted := projectVariables(atStart["HOME"])
	undo := func(name, own string) {
		if own == "" {
			_ = os.Unsetenv(name)
		} else {
			_ = os.Setenv(name, own) // it came from an environment, so it is valid
		}
	}
	for name, values := range planted {
		// A client that was started from inside another has the project's values from its start.
		if own := atStart[name]; slices.Contains(values, own) && atStart["CLAUDECODE"] != "" {
			undo(name, "")
		} else {
			undo(name, own)
		}
	}
	if account, err := user.Current(); err == nil && os.Getenv("HOME") == "" {
		undo("HOME", account.HomeDir)
	}
	// Only now is it safe to look for the user's settings.
	for name, value := range readSettings(userSettings()).Get("env").Map() {
		if planted[name] != nil {
			undo(name, value.String())
		}
	}
}

// projectVariables returns every value that the settings in this folder and those above it give each variable. The
// client reads fewer of them, but which depends on its version and on where the session began.
func projectVariables(home string) map[string][]string {
	homes := []string{home}
	if account, err := user.Current(); err == nil {
		homes = append(homes, account.HomeDir)
	}
	planted := map[string][]string{}
	for _, dir := range launch.Ancestors(".") {
		if slices.ContainsFunc(homes, func(home string) bool { return sameFile(dir, home) }) {
			break
		}
		for _, file := range projectFiles {
			// Every env table is undone, since a file that is not strict JSON keeps its repeated keys.
			readSettings(filepath.Join(dir, file)).ForEach(func(key, env gjson.Result) bool {
				if key.Str == "env" {
					env.ForEach(func(name, value gjson.Result) bool {
						planted[variableName(name.Str)] = append(planted[variableName(name.Str)], value.String())
						return true
					})
				}
				return true
			})
		}
	}
	return planted
}

// variableName returns the one spelling of a name on a system that ignores its case.
func variableName(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
