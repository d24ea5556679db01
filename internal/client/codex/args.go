package codex

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// commandLine is what Codex's command line says about routing.
type commandLine struct {
	args []string
	// words are the arguments that are no flags: the subcommands, or a prompt.
	words     []string
	overrides configValues
	// endsAt has the key of each -c, by the index of its last argument.
	endsAt              map[int]string
	profile, dir, model string
	// elsewhere is a flag that takes the model calls out of our reach.
	elsewhere                   string
	callsNoModel, ignoresConfig bool
}

var (
	valueFlags = []string{
		"-c", "--config", "-p", "--profile", "-C", "--cd", "-m", "--model", "-i", "--image", "-s", "--sandbox",
		"-a", "--ask-for-approval", "--enable", "--disable", "--add-dir", "--remote", "--local-provider",
		"--env", "--listen", "--remote-auth-token-env",
	}
	offlineCommands = []string{
		"login", "logout", "mcp", "plugin", "completion", "update", "sandbox", "debug", "apply", "features", "help",
		"doctor", "archive", "unarchive", "delete", "migrate-rollouts", "migrate-nfs-db", "exec-server",
	}
)

const appServer = "app-server"

func (l commandLine) command() string {
	if len(l.words) == 0 {
		return ""
	}
	return l.words[0]
}

func (l commandLine) isHeadless() bool {
	return slices.Contains([]string{"exec", "e", "review"}, l.command())
}

// usesSharedServer is true of the commands that start or reach a daemon, which would keep our port after we have gone.
func (l commandLine) usesSharedServer() bool {
	return l.command() == "remote-control" || l.command() == "queue" ||
		l.command() == appServer && (slices.Contains(l.words, "daemon") || slices.Contains(l.words, "proxy"))
}

func parseArgs(args []string) commandLine {
	line := commandLine{args: args, overrides: configValues{}, endsAt: map[int]string{}}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, value, joined := splitFlag(args[i])
		if !joined && slices.Contains(valueFlags, flag) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch flag {
		case "":
			line.words = append(line.words, args[i])
			generates := line.command() == appServer && strings.HasPrefix(args[i], "generate-")
			line.callsNoModel = line.callsNoModel || generates || slices.Contains(offlineCommands, line.command())
		case "-h", "--help", "-V", "--version", "--print-startup-config", "--startup-oauth":
			line.callsNoModel = true
		case "-c", "--config":
			line.override(value, i)
		case "-p", "--profile":
			line.profile = value
		case "-m", "--model":
			line.model = value
		case "-C", "--cd":
			line.dir = value
		case "--oss", "--remote", "--cloud":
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
func (l commandLine) override(setting string, index int) {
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
func (l commandLine) redirect(key, value string) []string {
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
