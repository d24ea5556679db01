package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
)

// settingsLayers are Claude Code's settings. Their env tables win over the environment that the client is given.
type settingsLayers struct {
	// files holds the user's, the project's and the local settings, weakest first.
	files []settingsLayer
	// given is the value of --settings, which only the managed settings outrank.
	given   settingsLayer
	managed []settingsLayer
}

// A settingsLayer is one source's settings, and where the user can find them.
type settingsLayer struct {
	gjson.Result
	name string
}

func readLayer(path string) settingsLayer { return settingsLayer{readSettings(path), path} }

func readLayers(args launch.Args) settingsLayers {
	layers := settingsLayers{managed: readManaged(args)}
	loaded := slices.Concat(launch.Args{"--setting-sources=user,project,local"}, args).Value("--setting-sources")
	for _, file := range []struct{ kind, path string }{
		{"user", userSettings()}, {"project", projectFiles[0]}, {"local", projectFiles[1]},
	} {
		if strings.Contains(loaded, file.kind) && !args.Has("--restricted") {
			layers.files = append(layers.files, readLayer(file.path))
		}
	}
	if given := strings.TrimSpace(args.Value("--settings")); strings.HasPrefix(given, "{") {
		layers.given = settingsLayer{parseSettings(given), "--settings"}
	} else if given != "" {
		layers.given = readLayer(given)
	}
	return layers
}

// all returns the layers, weakest first.
func (l settingsLayers) all() []settingsLayer {
	return slices.Concat(l.files, []settingsLayer{l.given}, l.managed)
}

// strongest returns a setting from the last layer that has it, under that layer's name.
func strongest(layers []settingsLayer, keys ...string) (found settingsLayer) {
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

func (l settingsLayers) find(keys ...string) gjson.Result { return strongest(l.all(), keys...).Result }

func (l settingsLayers) text(keys ...string) string { return l.find(keys...).String() }

// savedLevel returns the level that the settings name for a model, or else for all.
func (l settingsLayers) savedLevel(model string) string {
	return cmp.Or(l.text("modelSettings", model, "effortLevel"), l.text("effortLevel"))
}

// getenv returns a variable as the client will see it.
func (l settingsLayers) getenv(name string) string {
	if value := l.find("env", name); value.Exists() {
		return value.String()
	}
	return os.Getenv(name)
}

func (l settingsLayers) isOn(variable string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(l.getenv(variable))))
}

// overrides reports whether the settings would replace a NAME=value entry of the environment.
func (l settingsLayers) overrides(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return l.find("env", name).Exists()
}

// argsThatSet returns the user's arguments with a --settings flag that sets variables. The client reads one such
// flag, so the user's own is merged into it. It is a file because those settings may hold a key.
func (l settingsLayers) argsThatSet(run *launch.Run, entries []string) ([]string, error) {
	given, rest := run.Args.Take("--settings")
	if given != "" && (!l.given.IsObject() || !gjson.Valid(l.given.Raw)) {
		return nil, launch.Decline("its --settings cannot be read: give a JSON object, or a file that holds one")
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

	path, err := run.WriteJSON("settings.json", merged)
	return append([]string{"--settings=" + path}, rest...), err
}

// savedSetting returns a setting from the strongest of the user's and the project's files that has it.
func savedSetting(keys ...string) string { return strongest(readLayers(nil).files, keys...).Str }

// savedLevels returns the levels that the user's own settings name, by model.
func savedLevels() map[string]string {
	levels := map[string]string{}
	for model, settings := range readSettings(userSettings()).Get("modelSettings").Map() {
		if saved := settings.Get("effortLevel").Str; saved != "" {
			levels[model] = saved
		}
	}
	return levels
}

// configDir returns the folder of the user's own Claude Code settings.
func configDir() string { return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), launch.InHome(".claude")) }

func userSettings() string { return filepath.Join(configDir(), "settings.json") }

func readSettings(path string) gjson.Result {
	settings, _ := os.ReadFile(path) // the client reports its own unreadable settings
	return parseSettings(string(settings))
}

// parseSettings keeps the last of a repeated key, as the client does. A gjson look-up would take the first.
func parseSettings(text string) gjson.Result {
	text = strings.TrimPrefix(text, "\ufeff")
	var settings any
	if json.Unmarshal([]byte(text), &settings) != nil {
		return gjson.Parse(text)
	}
	once, _ := json.Marshal(settings) // it came from JSON
	return gjson.ParseBytes(once)
}
