package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/level"
	"effort/internal/wire"
)

const opencodeContent = "OPENCODE_CONFIG_CONTENT"

// opencodeConfig is opencode's local configuration, with its command line.
type opencodeConfig struct {
	args     arguments
	settings layers
	// state holds what the user last chose in the terminal.
	state layers
}

func readOpencodeConfig(args arguments) opencodeConfig {
	home, _ := os.UserHomeDir()
	in := func(dirs ...string) (paths []string) {
		for _, dir := range slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return dir == "" }) {
			paths = append(paths, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
		}
		return paths
	}
	global := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "opencode")
	project := opencodeProject(args)
	var hidden []string
	for _, dir := range append(slices.Clone(project), home) {
		hidden = append(hidden, filepath.Join(dir, ".opencode"))
	}
	slices.Reverse(project)
	settings := readLayers(slices.Concat(
		[]string{filepath.Join(global, "config.json")}, in(global), []string{os.Getenv("OPENCODE_CONFIG")},
		in(project...), in(hidden...), in(os.Getenv("OPENCODE_CONFIG_DIR")),
	)...)
	state := filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state")), "opencode", "model.json")
	return opencodeConfig{args, append(settings, gjson.ParseBytes(plainJSON([]byte(os.Getenv(opencodeContent))))), readLayers(state)}
}

// opencodeProject returns the folders whose config counts, from the working one up to its repository's root.
func opencodeProject(args arguments) []string {
	if off := strings.ToLower(os.Getenv("OPENCODE_DISABLE_PROJECT_CONFIG")); off == "1" || off == "true" {
		return nil
	}
	start := args.value("--dir")
	if len(args) > 0 && !args.isCommand("run", "serve", "web", "acp") {
		if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
			start = args[0]
		}
	}
	dirs := ancestors(start)
	for i, dir := range dirs {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs[:i+1]
		}
	}
	return dirs
}

var envReference = regexp.MustCompile(`\{env:([^}]+)\}`)

func (c opencodeConfig) text(path string) string {
	return envReference.ReplaceAllStringFunc(c.settings.get(path).Str, func(reference string) string {
		return os.Getenv(envReference.FindStringSubmatch(reference)[1])
	})
}

func (c opencodeConfig) baseURL(provider string) string {
	return c.text("provider." + provider + ".options.baseURL")
}

// agent returns a setting of the agent that the run starts with.
func (c opencodeConfig) agent(setting string) string {
	return c.text("agent." + gjson.Escape(cmp.Or(c.args.value("--agent"), c.text("default_agent"), "build")) + "." + setting)
}

// model returns "provider/model", or nothing where opencode makes its own choice.
func (c opencodeConfig) model() string {
	if named := cmp.Or(c.args.value("--model"), c.args.value("-m"), c.agent("model"), c.text("model")); named != "" {
		return named
	}
	if recent := c.state.get("recent.0"); recent.Exists() {
		return recent.Get("providerID").Str + "/" + recent.Get("modelID").Str
	}
	return ""
}

func (c opencodeConfig) modelID() string {
	_, id, _ := strings.Cut(c.model(), "/")
	return id
}

// uses reports whether the config names a provider already, or the run starts with one of its models.
func (c opencodeConfig) uses(provider string) bool {
	return c.settings.get("provider."+provider).Exists() || strings.HasPrefix(c.model(), provider+"/")
}

// variant returns the saved level. An agent's variant counts only on that agent's model, and `run` does not read
// the terminal's.
func (c opencodeConfig) variant() level.Level {
	var chosen, configured string
	if !c.args.isCommand("run") {
		chosen = c.state.get("variant." + gjson.Escape(c.model())).Str
	}
	if c.agent("model") == c.model() {
		configured = c.agent("variant")
	}
	return level.FromWire(chosen).Or(level.FromWire(configured))
}

// notices says what would leave the run with nothing to route.
func (c opencodeConfig) notices() []string {
	provider, _, _ := strings.Cut(c.model(), "/")
	switch {
	case provider != "" && !slices.ContainsFunc(opencodeProviders, func(p opencodeProvider) bool { return p.id == provider }):
		return []string{fmt.Sprintf("opencode's provider %q runs unrouted: choose a model from anthropic, openai or google", provider)}
	case c.variant() == level.Unset && c.args.value("--variant") == "":
		return []string{`without a variant opencode may send no effort, and such a request is left alone: ` +
			`choose one with Ctrl-T, or give agent.build a "model" and a "variant" in opencode.json`}
	default:
		return nil
	}
}

// withBaseURLs adds base URLs, by provider, to the user's own inline config.
func withBaseURLs(content string, bases map[string]string) (string, error) {
	document := plainJSON([]byte(cmp.Or(strings.TrimSpace(content), "{}")))
	for provider, base := range bases {
		object := wire.Parse(document)
		if !object.IsObject() {
			return "", Decline("%s is not a JSON object: correct it", opencodeContent)
		}
		splice := wire.Set(object, wire.Quote(base), "provider", provider, "options", "baseURL")
		document = slices.Concat(wire.Pieces(document, []wire.Splice{splice})...)
	}
	return string(document), nil
}
