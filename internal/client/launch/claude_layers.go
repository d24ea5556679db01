package launch

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// claudeLayers are Claude Code's settings. Their env tables win over the environment that the client is given.
type claudeLayers struct {
	// files holds the user's, the project's and the local settings, weakest first.
	files []claudeLayer
	// given is the value of --settings, which only the managed settings outrank.
	given   claudeLayer
	managed []claudeLayer
}

// A claudeLayer is one source's settings, and where the user can find them.
type claudeLayer struct {
	gjson.Result
	name string
}

func readClaudeLayer(path string) claudeLayer { return claudeLayer{readClaudeSettings(path), path} }

func readClaudeLayers(args claudeArgs) claudeLayers {
	layers := claudeLayers{managed: readClaudeManaged(args)}
	loaded := slices.Concat(claudeArgs{"--setting-sources=user,project,local"}, args).value("--setting-sources")
	for _, file := range []struct{ kind, path string }{
		{"user", claudeUserSettings()}, {"project", claudeProjectFiles[0]}, {"local", claudeProjectFiles[1]},
	} {
		if strings.Contains(loaded, file.kind) && !args.has("--restricted") {
			layers.files = append(layers.files, readClaudeLayer(file.path))
		}
	}
	if given := strings.TrimSpace(args.value("--settings")); strings.HasPrefix(given, "{") {
		layers.given = claudeLayer{parseClaudeSettings(given), "--settings"}
	} else if given != "" {
		layers.given = readClaudeLayer(given)
	}
	return layers
}

// all returns the layers, weakest first.
func (l claudeLayers) all() []claudeLayer {
	return slices.Concat(l.files, []claudeLayer{l.given}, l.managed)
}

// strongest returns a setting from the last layer that has it, under that layer's name.
func strongest(layers []claudeLayer, keys ...string) (found claudeLayer) {
	for _, value := range layers {
		for _, key := range keys {
			value.Result = value.Get(gjson.Escape(key))
		}
		if value.Exists() {
			found = value
		}
	}
	return found
}

func (l claudeLayers) find(keys ...string) gjson.Result { return strongest(l.all(), keys...).Result }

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
