package claude

import (
	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
)

func callsNoModel(a launch.Args) bool {
	return a.Has("-v", "--version", "-h", "--help") || a.IsCommand(
		"auth", "auto-mode", "doctor", "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins",
		"purge", "rm", "setup-token", "stop", "update", "upgrade")
}

func runsElsewhere(a launch.Args) bool {
	return a.Has("--bg", "--background", "--cloud", "--desktop") || a.IsCommand("agents", "attach", "respawn", "ultrareview")
}

// loadsMods returns the reason why this start of the client would not run the mod.
func loadsMods(args launch.Args) error {
	layers := readLayers(args)
	if err := layers.policyAllowsMod(); err != nil {
		return err
	}
	for _, off := range []struct{ flag, variable string }{{"--bare", "CLAUDE_CODE_SIMPLE"}, {"--safe-mode", "CLAUDE_CODE_SAFE_MODE"}} {
		if args.Has(off.flag) {
			return launch.Decline("%s turns mods off: leave it out, or use `effort run --via proxy claude`", off.flag)
		}
		if layers.isOn(off.variable) {
			return launch.Decline("%s turns mods off: unset it, or use `effort run --via proxy claude`", off.variable)
		}
	}
	if runsElsewhere(args) {
		return launch.Decline("its sessions run outside this process: start one in the foreground to route it")
	}
	if off := strongest(layers.all(), "disableAllHooks"); off.Type == gjson.True {
		return launch.Decline("disableAllHooks in %s turns mods off: remove it, or use `effort run --via proxy claude`", off.name)
	}
	return nil
}
