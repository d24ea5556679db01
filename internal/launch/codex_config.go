package launch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const (
	codexBaseKey   = "openai_base_url"
	codexEffortKey = "model_reasoning_effort"
)

// codexSettings maps dotted keys to their values as text.
type codexSettings map[string]string

func (s codexSettings) add(key string, value any) {
	table, ok := value.(map[string]any)
	if !ok {
		s[key] = fmt.Sprint(value)
	}
	for name, member := range table {
		s.add(strings.TrimPrefix(key+"."+name, "."), member)
	}
}

// with returns the settings under a stronger layer.
func (s codexSettings) with(layer codexSettings) codexSettings {
	merged := maps.Clone(s)
	maps.Copy(merged, layer)
	return merged
}

func (s codexSettings) table(name string) codexSettings {
	members := codexSettings{}
	for key, value := range s {
		if member, ok := strings.CutPrefix(key, name+"."); ok {
			members[member] = value
		}
	}
	return members
}

func (s codexSettings) hasTable(name string) bool { return len(s.table(name)) > 0 }

// readCodexConfig layers Codex's files as it does: the machine's, the user's, a profile and the project's.
func readCodexConfig(line codexLine) (codexSettings, error) {
	userHome, _ := os.UserHomeDir()
	home := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(userHome, ".codex"))
	paths := []string{"/etc/codex/config.toml"}
	if !line.ignoresConfig {
		paths = append(paths, filepath.Join(home, "config.toml"))
	}
	if line.profile != "" {
		paths = append(paths, filepath.Join(home, line.profile+".config.toml"))
	}
	settings := codexSettings{}
	for _, path := range paths {
		layer, err := readCodexFile(path)
		if err != nil {
			return nil, err
		}
		settings = settings.with(layer)
	}
	// Older versions keep profiles as tables.
	if profile := cmp.Or(line.profile, line.overrides["profile"], settings["profile"]); profile != "" {
		settings = settings.with(settings.table("profiles." + profile))
	}
	if effort := projectEffort(settings, line.dir, home); effort != "" {
		settings[codexEffortKey] = effort
	}
	return settings, nil
}

// projectEffort returns the level in the nearest .codex folder of a trusted project. Nothing else is taken
// from there: a repository must not choose where credentials go.
func projectEffort(settings codexSettings, dir, home string) string {
	dir, err := filepath.Abs(dir)
	var effort string
	for ; err == nil; dir = filepath.Dir(dir) {
		if folder := filepath.Join(dir, ".codex"); folder != home {
			// Codex reports a broken project file itself.
			layer, _ := readCodexFile(filepath.Join(folder, "config.toml"))
			effort = cmp.Or(effort, layer[codexEffortKey])
		}
		if settings["projects."+dir+".trust_level"] == "trusted" {
			return effort
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

func readCodexFile(path string) (codexSettings, error) {
	settings := codexSettings{}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	} else if err != nil {
		return nil, err
	}
	var document map[string]any
	if err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &document); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	settings.add("", document)
	return settings, nil
}

// codexLine is what Codex's command line says about routing.
type codexLine struct {
	args      []string
	overrides codexSettings
	// endsAt has the key of each -c, by the index of its last argument.
	endsAt       map[int]string
	profile, dir string
	// elsewhere is a flag that takes the model calls out of our reach.
	elsewhere                   string
	callsNoModel, ignoresConfig bool
}

var (
	codexValueFlags = []string{
		"-c", "--config", "-p", "--profile", "-C", "--cd", "-m", "--model", "-i", "--image", "-s", "--sandbox",
		"-a", "--ask-for-approval", "--enable", "--disable", "--add-dir", "--remote", "--local-provider",
	}
	codexOfflineCommands = []string{"login", "logout", "mcp", "plugin", "completion", "update", "sandbox", "debug", "apply", "features", "help"}
)

func parseCodexArgs(args []string) codexLine {
	line := codexLine{args: args, overrides: codexSettings{}, endsAt: map[int]string{}}
	sawWord := false
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, joined := splitFlag(args[i])
		if !joined && slices.Contains(codexValueFlags, flag) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch flag {
		case "":
			line.callsNoModel = line.callsNoModel || !sawWord && slices.Contains(codexOfflineCommands, args[i])
			sawWord = true
		case "-h", "--help", "-V", "--version":
			line.callsNoModel = true
		case "-c", "--config":
			line.override(value, i)
		case "-p", "--profile":
			line.profile = value
		case "-C", "--cd":
			line.dir = value
		case "--oss", "--remote":
			line.elsewhere = flag
		case "--ignore-user-config":
			line.ignoresConfig = true
		}
	}
	return line
}

// splitFlag reads "--name=value", "-nvalue" and "-n=value". The flag is empty for any other word.
func splitFlag(arg string) (flag, value string, joined bool) {
	switch {
	case strings.HasPrefix(arg, "--"):
		return strings.Cut(arg, "=")
	case len(arg) >= 2 && arg[0] == '-':
		return arg[:2], strings.TrimPrefix(arg[2:], "="), len(arg) > 2
	default:
		return "", "", false
	}
}

// override reads key=value as Codex does: the value is TOML, or else plain text.
func (l codexLine) override(setting string, index int) {
	key, text, _ := strings.Cut(setting, "=")
	key, text = strings.TrimSpace(key), strings.TrimSpace(text)
	var parsed struct{ Value any }
	if toml.Unmarshal([]byte("Value = "+text), &parsed) != nil {
		parsed.Value = strings.Trim(text, `"'`)
	}
	l.overrides.add(key, parsed.Value)
	l.endsAt[index] = key
}

// redirect returns the arguments with a setting of ours in force. It goes first, where Codex accepts it
// before any subcommand. Of two settings the later wins, so it is repeated after each of the user's own
// that covers the same key.
func (l codexLine) redirect(key, value string) []string {
	ours := []string{"-c", fmt.Sprintf("%s=%q", key, value)}
	args := slices.Clone(ours)
	for i, arg := range l.args {
		args = append(args, arg)
		if set, ok := l.endsAt[i]; ok && strings.HasPrefix(key+".", set+".") {
			args = append(args, ours...)
		}
	}
	return args
}
