package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
)

// managedDir is where an administrator puts Claude Code's settings. Tests move it.
var managedDir = cmp.Or(map[string]string{
	"darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`,
}[runtime.GOOS], "/etc/claude-code")

// readManaged returns the managed settings that are in files or on the command line, weakest first: a host
// program's, the machine's with its drop-ins, and the client's copy of those from the organisation's server.
func readManaged(args launch.Args) []settingsLayer {
	layers := []settingsLayer{
		{parseSettings(args.Value("--managed-settings")), "--managed-settings"},
		readLayer(filepath.Join(managedDir, "managed-settings.json")),
	}
	dropIns := filepath.Join(managedDir, "managed-settings.d")
	entries, _ := os.ReadDir(dropIns) // most machines have none
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			layers = append(layers, readLayer(filepath.Join(dropIns, name)))
		}
	}
	return append(layers, readLayer(filepath.Join(configDir(), "remote-settings.json")))
}

// policyAllowsMod returns the managed setting that keeps the mod out. The only fix is the administrator's.
func (l settingsLayers) policyAllowsMod() error {
	for _, rule := range []struct{ key, effect string }{
		{"disableAllHooks", "turns mods off"},
		{"allowManagedHooksOnly", "allows only your organisation's hooks and mods"},
		{"allowManagedModsOnly", "allows only your organisation's mods"},
		{"disableSideloadFlags", "forbids the flag that loads the mod"},
	} {
		if set := strongest(l.managed, rule.key); set.Type == gjson.True {
			return launch.Decline("%s in %s %s: ask your administrator to allow the effort plugin", rule.key, set.name, rule.effect)
		}
	}
	return nil
}
