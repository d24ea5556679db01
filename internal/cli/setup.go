package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/client/install"
	"effort/internal/client/known"
	"effort/internal/config"
	"effort/internal/measure/advice"
	"effort/internal/measure/baseline"
	"effort/internal/router/policy"
	"effort/internal/setup"
)

type setupFlags struct {
	yes, dryRun bool
	only, shell string
	logs        auditFlags
}

var actionIDs = []advice.ID{advice.Level, advice.Routing, advice.Subagents, advice.CacheLifetime, advice.ContextWindow}

func newSetupCommand() *cobra.Command {
	var flags setupFlags
	cmd := &cobra.Command{
		Use:   "setup [PATH...]",
		Short: "Find your largest savings, apply those that you accept, and route your agents",
		Long: "Find your coding agents, audit their past conversations, and ask what you want. Each change to each file is shown\n" +
			"first, and none is made before the last question. With no terminal and no --yes it only prints its plan.\n" +
			"`effort uninstall` undoes it. PATH and the filters choose the logs to audit, as for `effort audit`.",
		Example: `  effort setup
  effort setup --yes             ask nothing: route for a lower bill, and take what cannot hurt quality
  effort setup --only level      one action from the audit`,
		Args: cobra.ArbitraryArgs,
	}
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "ask nothing: enforce mode, the goal save, and the actions with no risk to quality")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the plan, and change nothing")
	cmd.Flags().StringVar(&flags.only, "only", "", "take only the action with this `ID`, whatever its risk: level, routing, subagents, cache_lifetime or context_window")
	cmd.Flags().StringVar(&flags.shell, "shell", "", shellHelp)
	flags.logs.addTo(cmd)
	addAllTurns(cmd, &flags.logs)
	return withConfig(cmd, func(in invocation, paths []string) error { return runSetup(in, paths, flags) })
}

func runSetup(in invocation, paths []string, flags setupFlags) error {
	input, err := flags.input(in)
	if err != nil {
		return err
	}
	logs, _, err := flags.logs.input(in, paths)
	if err != nil {
		return err
	}
	logs.SkipRouting = input.Only == advice.CacheLifetime || input.Only == advice.ContextWindow
	history, err := auditWithProgress(in.cmd, logs)
	if err != nil {
		return err
	}
	var withHistory []string
	for _, spend := range history.Clients {
		withHistory = append(withHistory, spend.Name)
	}
	input.Clients, input.Advice = setup.Found(known.Clients, withHistory), history.Advice

	var plan *setup.Plan
	var shown string
	asks := !flags.yes && !flags.dryRun && !wantsJSON(in.cmd) && isTerminal(in.cmd.InOrStdin()) && isTerminal(in.cmd.OutOrStdout())
	if asks {
		if plan, err = (dialogue{bufio.NewScanner(in.cmd.InOrStdin()), in.cmd.OutOrStdout()}).choose(input); err != nil {
			return err
		}
	} else {
		plan = setup.NewPlan(input)
		shown = setup.Opening(input) + plan.Warnings() + plan.Text()
	}
	if (asks || flags.yes) && !flags.dryRun && plan.Changes() {
		if err := plan.Apply(); err != nil {
			return err
		}
		before := baseline.Baseline{At: time.Now(), Turns: history.Recent.Turns, USD: history.Recent.USD}
		if err := baseline.Save(in.config.Paths.Data, before); err != nil {
			notify(in.cmd.ErrOrStderr(), "`effort report` will not know what a turn cost before setup: "+err.Error())
		}
	}
	if err := printReport(in.cmd, plan, shown+plan.Closing()); err != nil || len(plan.Failures) == 0 {
		return err
	}
	return exitError{code: exitFailure}
}

func (f setupFlags) input(in invocation) (input setup.Input, err error) {
	input = setup.Input{Config: in.config, Goal: policy.Save, Shell: f.shell}
	if goalIsGiven(in.config) {
		input.Goal = config.Goal.Get(in.config)
	}
	if in.cmd.Flags().Changed("only") {
		if input.Only, err = config.Choose(strings.ReplaceAll(f.only, "-", "_"), actionIDs...); err != nil {
			return input, usageErrorf("--only: %w", err)
		}
	}
	if _, err := config.Choose(f.shell, install.Shells...); err != nil && f.shell != "" {
		return input, usageErrorf("--shell: %w", err)
	}
	return input, nil
}

func goalIsGiven(cfg *config.Config) bool {
	return cfg.Origin(config.Goal.Key).Source == config.FromFlag
}

// dialogue asks setup's questions.
type dialogue struct {
	answers *bufio.Scanner
	out     io.Writer
}

func (d dialogue) choose(input setup.Input) (*setup.Plan, error) {
	fmt.Fprint(d.out, setup.Opening(input))
	if input.Only == "" && !goalIsGiven(input.Config) {
		fmt.Fprint(d.out, "\nWhat do you want?\n  1  A lower bill\n  2  Better answers on hard turns\n")
		want, err := d.ask("Choose 1 or 2", "1", "2")
		if err != nil {
			return nil, err
		}
		if want == "2" {
			input.Goal = policy.Quality
			if input.Advice.Raise != nil {
				input.Goal = input.Advice.Raise.Goal
			}
		}
	}
	plan := setup.NewPlan(input)
	fmt.Fprint(d.out, plan.Warnings())
	for i, offer := range plan.Offers {
		fmt.Fprint(d.out, offer.Text(i+1))
		if len(offer.Changes) == 0 {
			continue
		}
		choices := []string{"no", "yes"}
		if offer.Accepted {
			slices.Reverse(choices)
		}
		answer, err := d.ask("   Apply it, yes or no?", choices...)
		if err != nil {
			return nil, err
		}
		plan.Offers[i].Accepted = answer == "yes"
	}
	return plan, nil
}

// ask takes any start of a choice, and an empty line for the first.
func (d dialogue) ask(question string, choices ...string) (string, error) {
	for {
		fmt.Fprintf(d.out, "%s [%s] ", question, choices[0])
		if !d.answers.Scan() {
			fmt.Fprintln(d.out)
			return "", errors.New("there was no answer, so nothing was changed")
		}
		typed := strings.ToLower(strings.TrimSpace(d.answers.Text()))
		if i := slices.IndexFunc(choices, func(choice string) bool { return strings.HasPrefix(choice, typed) }); i >= 0 {
			return choices[i], nil
		}
	}
}
