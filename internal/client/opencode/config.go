package opencode

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/router/level"
	"effort/internal/wire"
)

const contentVariable = "OPENCODE_CONFIG_CONTENT"

// localConfig is opencode's local configuration, with its command line.
type localConfig struct {
	args     launch.Args
	settings launch.Layers
	// folders may hold the files of agents.
	folders []string
	// state holds what the user last chose in the terminal.
	state launch.Layers
	// upstreams is our own setting.
	upstreams map[string]*url.URL
}

func readConfig(args launch.Args) localConfig {
	in := func(dirs ...string) (paths []string) {
		for _, dir := range slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return dir == "" }) {
			paths = append(paths, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
		}
		return paths
	}
	global := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), launch.InHome(".config")), "opencode")
	project := projectFolders(args)
	var hidden []string
	for _, dir := range append(slices.Clone(project), launch.InHome()) {
		hidden = append(hidden, filepath.Join(dir, ".opencode"))
	}
	slices.Reverse(project)
	settings := launch.ReadLayers(parseConfig, slices.Concat(
		[]string{filepath.Join(global, "config.json")}, in(global), []string{os.Getenv("OPENCODE_CONFIG")},
		in(project...), in(hidden...), in(os.Getenv("OPENCODE_CONFIG_DIR")),
	)...)
	state := filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), launch.InHome(".local", "state")), "opencode", "model.json")
	settings = append(settings, parseConfig([]byte(os.Getenv(contentVariable))))
	folders := slices.Concat(hidden, []string{global, cmp.Or(os.Getenv("OPENCODE_CONFIG_DIR"), global)})
	return localConfig{args: args, settings: settings, folders: folders, state: launch.ReadLayers(launch.ParseJSON, state)}
}

// projectFolders returns the folders whose config counts, from the working one up to its repository's root.
func projectFolders(args launch.Args) []string {
	if off := strings.ToLower(os.Getenv("OPENCODE_DISABLE_PROJECT_CONFIG")); off == "1" || off == "true" {
		return nil
	}
	start := args.Value("--dir")
	if first, _ := subcommand(args); !slices.Contains([]string{"run", "mini", "serve", "web", "acp"}, first) {
		if info, err := os.Stat(first); err == nil && info.IsDir() {
			start = first
		}
	}
	dirs := launch.Ancestors(start)
	for i, dir := range dirs {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dirs[:i+1]
		}
	}
	return dirs
}

var envReference = regexp.MustCompile(`\{env:([^}]+)\}`)

// parseConfig fills in variables first, as opencode does, since one outside quotes is not JSON until then.
func parseConfig(text []byte) gjson.Result {
	return launch.ParseJSON(envReference.ReplaceAllFunc(text, func(reference []byte) []byte {
		quoted := wire.Quote(os.Getenv(string(envReference.FindSubmatch(reference)[1])))
		return []byte(quoted[1 : len(quoted)-1])
	}))
}

func (c localConfig) text(path string) string { return c.settings.Get(path).Str }

func (c localConfig) baseURL(provider string) string {
	return c.text("provider." + gjson.Escape(provider) + ".options.baseURL")
}

// isCompatible reads the provider's package by its names in opencode 2 and 1. opencode 2 takes both.
func (c localConfig) isCompatible(provider string) bool {
	id := gjson.Escape(provider)
	return strings.Contains(cmp.Or(c.text("providers."+id+".package"), c.text("provider."+id+".npm")), "openai-compatible")
}

// providerIDs lists the providers that effort knows, and those in opencode 1's config.
func (c localConfig) providerIDs() (ids []string) {
	for _, p := range knownProviders {
		ids = append(ids, p.id)
	}
	for _, layer := range c.settings {
		ids = slices.AppendSeq(ids, maps.Keys(layer.Get("provider").Map()))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// selection reads a choice of model, which is "provider/model#variant" or an object with those parts.
func (c localConfig) selection(path string) (model, variant string) {
	if c.settings.Get(path).IsObject() {
		return c.text(path+".providerID") + "/" + c.text(path+".model"), c.text(path + ".variant")
	}
	model, variant, _ = strings.Cut(c.text(path), "#")
	return model, variant
}

// agent returns the choice of the agent that the run starts with.
func (c localConfig) agent() (model, variant string) {
	name := gjson.Escape(cmp.Or(c.args.Value("--agent"), c.text("default_agent"), "build"))
	if model, variant = c.selection("agents." + name + ".model"); model != "" {
		return model, variant
	}
	return c.text("agent." + name + ".model"), c.text("agent." + name + ".variant")
}

func (c localConfig) modelFlag() (model, variant string) {
	model, variant, _ = strings.Cut(cmp.Or(c.args.Value("--model"), c.args.Value("-m")), "#")
	return model, variant
}

// variantFlag returns the level named on the command line.
func (c localConfig) variantFlag() level.Level {
	_, variant := c.modelFlag()
	return level.FromWire(cmp.Or(variant, c.args.Value("--variant")))
}

// model returns "provider/model", or nothing where opencode makes its own choice.
func (c localConfig) model() string {
	flag, _ := c.modelFlag()
	agent, _ := c.agent()
	configured, _ := c.selection("model")
	if named := cmp.Or(flag, agent, configured); named != "" {
		return named
	}
	if recent := c.state.Get("recent.0"); recent.Exists() {
		return recent.Get("providerID").Str + "/" + recent.Get("modelID").Str
	}
	return ""
}

func (c localConfig) modelID() string {
	_, id, _ := strings.Cut(c.model(), "/")
	return id
}

// uses reports whether the config names a provider already, or the run starts with one of its models.
func (c localConfig) uses(provider string) bool {
	return c.settings.Get("provider."+gjson.Escape(provider)).Exists() || strings.HasPrefix(c.model(), provider+"/")
}

// variant returns the saved level. An agent's variant counts only on that agent's model, and `run` does not read
// the terminal's.
func (c localConfig) variant() level.Level {
	var chosen, configured string
	if command, _ := subcommand(c.args); command != "run" {
		chosen = c.state.Get("variant." + gjson.Escape(c.model())).Str
	}
	if model, variant := c.agent(); model == c.model() {
		configured = variant
	}
	return level.FromWire(chosen).Or(level.FromWire(configured))
}

// checkProvider says why the provider that the run starts on is not routed.
func (c localConfig) checkProvider() (id string, err error) {
	if id, _, _ = strings.Cut(c.model(), "/"); id != "" {
		_, err = c.provider(id)
	}
	return id, err
}

// notices says what would leave the run with nothing to route.
func (c localConfig) notices() []string {
	if id, err := c.checkProvider(); err != nil {
		return []string{unroutedProvider(id, err)}
	}
	if c.variant() == level.Unset && c.variantFlag() == level.Unset {
		return []string{`without a variant opencode may send no effort, and such a request is left alone: ` +
			`choose one with Ctrl-T, or give agent.build a "model" and a "variant" in opencode.json`}
	}
	return nil
}

// withBaseURLs adds base URLs, by provider, to the user's own inline config.
func withBaseURLs(content string, bases map[string]string) (_ string, err error) {
	for provider, base := range bases {
		if content, err = withSetting(content, wire.Quote(base), "provider", provider, "options", "baseURL"); err != nil {
			return "", err
		}
	}
	return content, nil
}

// withPlugin adds a plugin after those in the user's own inline config.
func withPlugin(content, dir string, options map[string]string) (string, error) {
	var plugins []any
	for _, theirs := range launch.ParseJSON([]byte(content)).Get("plugins").Array() {
		plugins = append(plugins, json.RawMessage(theirs.Raw))
	}
	list, err := json.Marshal(append(plugins, map[string]any{"package": dir, "options": options}))
	if err != nil {
		return "", errContent
	}
	return withSetting(content, string(list), "plugins")
}

var errContent = launch.Decline("%s is not a JSON object: correct it", contentVariable)

func withSetting(content, value string, keys ...string) (string, error) {
	document := launch.PlainJSON([]byte(cmp.Or(strings.TrimSpace(content), "{}")))
	object := wire.Parse(document)
	if !object.IsObject() {
		return "", errContent
	}
	return string(slices.Concat(wire.Pieces(document, []wire.Splice{wire.Set(object, value, keys...)})...)), nil
}
