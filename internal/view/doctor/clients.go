package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"effort/internal/client/install"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/support/proctree"
	"effort/internal/support/redact"
	"effort/internal/support/spelling"
)

// checkClients asks all of the clients for their versions at once. The config may be nil.
func checkClients(ctx context.Context, cfg *config.Config, patience time.Duration) []Finding {
	names := launch.Names()
	results := make([][]Finding, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() {
			finding, version := checkClient(ctx, name, patience)
			if results[i] = []Finding{finding}; name == "claude" && finding.State != Absent {
				results[i] = slices.Concat(results[i], []Finding{checkMods(cfg, version)}, checkPlugin())
			}
		})
	}
	asking.Wait()
	findings := slices.Concat(results...)
	if !slices.ContainsFunc(findings, func(finding Finding) bool { return finding.State != Absent }) {
		findings = append(findings, Finding{"clients", Warning, "`effort run` has no client to start", "install " + spelling.Or(names) + ", or add its folder to PATH"})
	}
	return findings
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

func checkClient(ctx context.Context, name string, patience time.Duration) (finding Finding, version string) {
	client, err := launch.Find(name)
	if err != nil {
		return Finding{Topic: name, State: Absent, Detail: "not in PATH"}, ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var output proctree.Output
	cmd := exec.Command(client.Path, "--version")
	cmd.Stdout = &output
	code, err := proctree.Run(ctx, cmd)
	version = versionNumber.FindString(output.String())
	tryIt := fmt.Sprintf("run `%s --version` yourself, and if it fails reinstall with `%s`", name, client.Install)
	switch {
	case ctx.Err() != nil:
		return Finding{name, Warning, fmt.Sprintf("%s gave no version within %s", client.Path, patience), tryIt}, ""
	case err != nil:
		return Finding{name, Problem, fmt.Sprintf("%s does not start: %v", client.Path, err), tryIt}, ""
	case code != 0:
		return Finding{name, Problem, fmt.Sprintf("%s --version exits with %d", client.Path, code), tryIt}, ""
	case version == "":
		return Finding{name, Warning, fmt.Sprintf("%s gave %q for its version", client.Path, redact.Excerpt(output.String(), 60)), tryIt}, ""
	}
	return Finding{Topic: name, State: OK, Detail: version + " at " + client.Path}, version
}

func checkMods(cfg *config.Config, version string) Finding {
	if cfg != nil && config.Via.Get(cfg) == "proxy" {
		return Finding{Topic: "mods", State: OK, Detail: "not needed, because via is proxy"}
	}
	if err := launch.CheckClaudeMods(); err != nil {
		return explained("mods", Problem, err.Error())
	}
	if version != "" && slices.Compare(versionParts(version), versionParts(launch.ClaudeTested)) < 0 {
		return Finding{
			"mods", Warning, fmt.Sprintf("Claude Code is older than %s, which the mod is tested with, and may not load it", launch.ClaudeTested),
			"run `claude update`, or use `effort run --via proxy claude`",
		}
	}
	return Finding{Topic: "mods", State: OK, Detail: "no setting or variable turns them off in this folder"}
}

func versionParts(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part)
		parts = append(parts, number)
	}
	return parts
}

func checkPlugin() []Finding {
	plugin := install.ClaudePlugin(launch.ClaudeConfigDir())
	switch installed, err := install.CheckClaude(launch.ClaudeConfigDir()); {
	case err != nil:
		return []Finding{{"plugin", Problem, fmt.Sprintf("%s: %v", plugin, err), "run `effort install claude` again"}}
	case installed:
		return []Finding{{Topic: "plugin", State: OK, Detail: plugin}}
	}
	return nil
}

// checkLaunchers does not depend on a Codex in PATH, since an editor brings its own.
func checkLaunchers() (findings []Finding) {
	codex, err := install.FindCodex(launch.CodexHome())
	if err != nil {
		return nil // Without a home folder nothing was installed.
	}
	const again = "run `effort install codex` again"
	for _, host := range codex.Check(os.Getenv(install.AppVariable)) {
		finding := Finding{Topic: "launcher", State: OK, Detail: fmt.Sprintf("%s, for %s", host.Launcher, host.Name)}
		switch {
		case host.Launcher == "":
			finding = Finding{"launcher", Warning, host.Name + " has Codex's extension, which is not routed", again}
		case host.Err != nil:
			finding = Finding{"launcher", Problem, fmt.Sprintf("%s, %v", finding.Detail, host.Err), again + ", or `effort uninstall codex`"}
			if host.Name == install.AppVariable {
				finding.Fix = again + " and set that variable as it says, or unset it"
			}
		}
		findings = append(findings, finding)
	}
	return findings
}
