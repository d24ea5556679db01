// Package doctor examines an installation, and says how to fix what is wrong with it.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"effort/internal/client"
	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

// State is how a check came out.
type State string

// Only a Problem fails the checkup.
const (
	OK      State = "ok"
	Absent  State = "absent"
	Warning State = "warning"
	Problem State = "problem"
)

// Finding is the result of one check. Every warning and problem has a fix.
type Finding struct {
	Topic  string `json:"topic"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Input is what a checkup starts from.
type Input struct {
	Version  string
	Settings config.Input
	Clients  []client.Client
	// Ask allows one call to a classifier service.
	Ask bool
	Now time.Time
	// Patience bounds the wait for each client, and for the store.
	Patience time.Duration
}

// Checkup is all of the findings.
type Checkup struct {
	Version  string    `json:"version"`
	Findings []Finding `json:"findings"`
	Problems int       `json:"problems"`
	Warnings int       `json:"warnings"`
}

// Examine never fails: what cannot be read is a finding.
func Examine(ctx context.Context, in Input) Checkup {
	cfg, findings := checkSettings(in.Settings)
	findings = append(findings, checkClients(ctx, cfg, in)...)
	if cfg != nil {
		findings = slices.Concat(findings, []Finding{checkClassifier(ctx, cfg, in.Ask)}, checkStores(ctx, cfg, in))
	}
	checkup := Checkup{Version: in.Version, Findings: append(findings, checkCatalog(in.Settings.Paths, in.Now))}
	for _, finding := range checkup.Findings {
		switch finding.State {
		case Problem:
			checkup.Problems++
		case Warning:
			checkup.Warnings++
		}
	}
	return checkup
}

// checkSettings returns no config when it has a mistake. The defaults would name another store and classifier
// than the user's, so those are then left unchecked.
func checkSettings(in config.Input) (*config.Config, []Finding) {
	cfg, err := config.Load(in)
	if err != nil {
		return nil, []Finding{{"config", Problem, err.Error(), "correct that, and run `effort doctor` again to check the store and the classifier too"}}
	}
	file := Finding{Topic: "config", State: OK, Detail: in.Paths.Config}
	if _, err := os.Stat(in.Paths.Config); err != nil {
		file.Detail += " (there is none, and none is needed)"
	}
	findings := []Finding{file}
	for _, warning := range cfg.Warnings {
		findings = append(findings, explained("config", Warning, warning))
	}
	mode := Finding{Topic: "mode", State: OK, Detail: report.DefaultModeOf(cfg).String()}
	if config.Mode.Get(cfg) != policy.Enforce {
		mode.Detail += "; `effort mode enforce` has them sent"
	}
	findings = append(findings, mode)
	if !config.Enabled.Get(cfg) {
		findings = append(findings, Finding{"mode", Warning, "enabled is false, so nothing is routed", "remove it from " + cfg.Origin(config.Enabled.Key).String()})
	}
	return cfg, findings
}

func explained(topic string, state State, message string) Finding {
	cause, fix := spelling.Split(message)
	return Finding{topic, state, cause, cmp.Or(fix, "see `effort config`")}
}

// Text gives the result, then what needs fixing with each fix below it, then the rest.
func (c Checkup) Text() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", c.result())
	for _, states := range [][]State{{Problem}, {Warning}, {OK, Absent}} {
		for _, finding := range c.Findings {
			if !slices.Contains(states, finding.State) {
				continue
			}
			fmt.Fprintf(&text, "%-8s %-11s %s\n", finding.State, finding.Topic, report.Clean(finding.Detail))
			if finding.Fix != "" {
				fmt.Fprintf(&text, "%20s Fix: %s\n", "", report.Clean(finding.Fix))
			}
		}
	}
	fmt.Fprintf(&text, "\neffort %s\n", c.Version)
	return text.String()
}

func (c Checkup) result() string {
	if c.Problems+c.Warnings == 0 {
		return "No problems found."
	}
	return fmt.Sprintf("Found %s and %s. Each has its fix below it.", counted(c.Problems, "problem"), counted(c.Warnings, "warning"))
}

func counted(n int, noun string) string {
	switch n {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}
