package claude

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"effort/adapters"
	"effort/internal/client"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/support/spelling"
)

// TestedVersion is the oldest version of Claude Code that the mod is tested with.
const TestedVersion = "2.1.328"

func checkProgram(cfg *config.Config, version launch.Version) []client.Finding {
	findings := []client.Finding{checkMods(cfg, version)}
	plugin := pluginDir()
	if ours, _ := isOurs(plugin); !ours {
		return findings
	}
	if err := checkPlugin(plugin); err != nil {
		return append(findings, client.Finding{Topic: "plugin", Detail: fmt.Sprintf("%s: %v", plugin, err), Fix: "run `effort install claude` again", Broken: true})
	}
	return append(findings, client.Finding{Topic: "plugin", Detail: plugin})
}

func checkMods(cfg *config.Config, version launch.Version) client.Finding {
	if cfg != nil && config.Via.Get(cfg) == "proxy" {
		return client.Finding{Topic: "mods", Detail: "not needed, because via is proxy"}
	}
	if err := loadsMods(nil); err != nil {
		cause, fix := spelling.Split(err.Error())
		return client.Finding{Topic: "mods", Detail: cause, Fix: fix, Broken: true}
	}
	if version != "" && version.Before(TestedVersion) {
		return client.Finding{
			Topic: "mods", Detail: "Claude Code is older than " + TestedVersion + ", which the mod is tested with, and may not load it",
			Fix: "run `claude update`, or use `effort run --via proxy claude`",
		}
	}
	return client.Finding{Topic: "mods", Detail: "no setting or variable turns them off in this folder"}
}

// checkPlugin says why the plugin has to be installed again.
func checkPlugin(plugin string) error {
	program, _ := os.ReadFile(filepath.Join(plugin, programFile))
	if _, err := exec.LookPath(string(program)); err != nil {
		return fmt.Errorf("it starts %s, which is gone", program)
	}
	return fs.WalkDir(adapters.Claude(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		want, _ := fs.ReadFile(adapters.Claude(), name)
		if got, _ := os.ReadFile(filepath.Join(plugin, name)); !bytes.Equal(got, want) {
			return errors.New("it is from another version of effort")
		}
		return nil
	})
}
