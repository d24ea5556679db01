package launch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// claudeLayers are Claude Code's settings. Their env tables win over the environment that the client is given.
type claudeLayers struct {
	// files holds the user's, the project's and the local settings, weakest first.
	files []gjson.Result
	// names says where each of files is, and then where given is.
	names []string
	// given is the value of --settings, which only the managed settings outrank.
	given, managed gjson.Result
}

func readClaudeLayers(args claudeArgs) claudeLayers {
	layers := claudeLayers{managed: readClaudeSettings(claudeManagedSettings())}
	loaded := cmp.Or(args.value("--setting-sources"), "user,project,local")
	for _, file := range []struct{ kind, path string }{
		{"user", claudeUserSettings()},
		{"project", filepath.Join(".claude", "settings.json")},
		{"local", filepath.Join(".claude", "settings.local.json")},
	} {
		if strings.Contains(loaded, file.kind) && !args.has("--restricted") {
			layers.files = append(layers.files, readClaudeSettings(file.path))
			layers.names = append(layers.names, file.path)
		}
	}
	given := strings.TrimSpace(args.value("--settings"))
	if strings.HasPrefix(given, "{") {
		layers.given, given = gjson.Parse(given), "--settings"
	} else if given != "" {
		layers.given = readClaudeSettings(given)
	}
	layers.names = append(layers.names, given)
	return layers
}

func claudeManagedSettings() string {
	folder := map[string]string{"darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`}
	return filepath.Join(cmp.Or(folder[runtime.GOOS], "/etc/claude-code"), "managed-settings.json")
}

// find returns a setting from the strongest layer that has it.
func (l claudeLayers) find(keys ...string) (found gjson.Result) {
	for _, value := range slices.Concat(l.files, []gjson.Result{l.given, l.managed}) {
		for _, key := range keys {
			value = value.Get(gjson.Escape(key))
		}
		if value.Exists() {
			found = value
		}
	}
	return found
}

func (l claudeLayers) text(keys ...string) string { return l.find(keys...).String() }

// getenv returns a variable as the client will see it.
func (l claudeLayers) getenv(name string) string {
	if value := l.find("env", name); value.Exists() {
		return value.String()
	}
	return os.Getenv(name)
}

func (l claudeLayers) isOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(l.getenv(variable))))
}

// hooksDisabledBy names the settings that switch hooks off, if the strongest to mention them does.
func (l claudeLayers) hooksDisabledBy() (source string) {
	for i, settings := range slices.Concat(l.files, []gjson.Result{l.given}) {
		switch settings.Get("disableAllHooks").Type {
		case gjson.True:
			source = l.names[i]
		case gjson.False:
			source = ""
		}
	}
	return source
}

// overrides reports whether the settings would replace a NAME=value entry of the environment.
func (l claudeLayers) overrides(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return l.find("env", name).Exists()
}

// argsThatSet returns the user's arguments with a --settings flag that sets variables. The client reads one such
// flag, so the user's own is merged into it. It is a file because those settings may hold a key.
func (l claudeLayers) argsThatSet(run *Run, entries []string) ([]string, error) {
	if claudeArgs(run.Args).value("--settings") != "" && (!l.given.IsObject() || !gjson.Valid(l.given.Raw)) {
		return nil, Decline("its --settings cannot be read: give a JSON object, or a file that holds one")
	}
	merged, variables := map[string]any{}, map[string]any{}
	for key, value := range l.given.Map() {
		merged[key] = json.RawMessage(value.Raw)
	}
	for name, value := range l.given.Get("env").Map() {
		variables[name] = json.RawMessage(value.Raw)
	}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	merged["env"] = variables

	dir, err := run.Dir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "settings.json")
	encoded, err := json.Marshal(merged)
	if err == nil {
		err = os.WriteFile(path, encoded, 0o600)
	}
	if err != nil {
		return nil, fmt.Errorf("write the client's settings: %w: set TMPDIR to a folder with free space", err)
	}
	return append([]string{"--settings=" + path}, withoutOption(run.Args, "--settings")...), nil
}

// withoutOption drops a flag and its value, in either spelling.
func withoutOption(args claudeArgs, flag string) []string {
	options := args.options()
	var kept []string
	for i := 0; i < len(options); i++ {
		if options[i] == flag {
			i++
		} else if !strings.HasPrefix(options[i], flag+"=") {
			kept = append(kept, options[i])
		}
	}
	return append(kept, args[len(options):]...)
}
