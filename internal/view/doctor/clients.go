package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"time"

	"effort/internal/client"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/support/proctree"
	"effort/internal/support/redact"
	"effort/internal/support/spelling"
)

// checkClients asks all of the clients for their versions at once. The config may be nil.
func checkClients(ctx context.Context, cfg *config.Config, in Input) []Finding {
	results := make([][]Finding, len(in.Clients))
	var names []string
	var asking sync.WaitGroup
	for i, c := range in.Clients {
		names = append(names, c.Name)
		asking.Go(func() {
			finding, version := checkClient(ctx, c, in.Patience)
			if results[i] = []Finding{finding}; c.CheckProgram != nil && finding.State != Absent {
				results[i] = append(results[i], graded(c.CheckProgram(cfg, version))...)
			}
		})
	}
	asking.Wait()
	findings := slices.Concat(results...)
	if !slices.ContainsFunc(findings, func(finding Finding) bool { return finding.State != Absent }) {
		findings = append(findings, Finding{"clients", Warning, "`effort run` has no client to start", "install " + spelling.Or(names) + ", or add its folder to PATH"})
	}
	for _, c := range in.Clients {
		if c.CheckHosts != nil {
			findings = append(findings, graded(c.CheckHosts())...)
		}
	}
	return findings
}

func graded(found []client.Finding) (findings []Finding) {
	for _, f := range found {
		state := OK
		if f.Broken {
			state = Problem
		} else if f.Fix != "" {
			state = Warning
		}
		findings = append(findings, Finding{f.Topic, state, f.Detail, f.Fix})
	}
	return findings
}

func checkClient(ctx context.Context, c client.Client, patience time.Duration) (Finding, launch.Version) {
	path, err := c.LookPath(c.Name)
	if err != nil {
		return Finding{Topic: c.Name, State: Absent, Detail: "not in PATH"}, ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var output proctree.Output
	cmd := exec.Command(path, "--version")
	cmd.Stdout = &output
	code, err := proctree.Run(ctx, cmd)
	version := launch.VersionIn(output.String())
	tryIt := fmt.Sprintf("run `%s --version` yourself, and if it fails reinstall with `%s`", c.Name, c.InstallCommand)
	switch {
	case ctx.Err() != nil:
		return Finding{c.Name, Warning, fmt.Sprintf("%s gave no version within %s", path, patience), tryIt}, ""
	case err != nil:
		return Finding{c.Name, Problem, fmt.Sprintf("%s does not start: %v", path, err), tryIt}, ""
	case code != 0:
		return Finding{c.Name, Problem, fmt.Sprintf("%s --version exits with %d", path, code), tryIt}, ""
	case version == "":
		return Finding{c.Name, Warning, fmt.Sprintf("%s gave %q for its version", path, redact.Excerpt(output.String(), 60)), tryIt}, ""
	}
	return Finding{Topic: c.Name, State: OK, Detail: string(version) + " at " + path}, version
}
