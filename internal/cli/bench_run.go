package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/client/headless"
	"effort/internal/config"
	"effort/internal/solve"
	"effort/internal/solve/bench"
	"effort/internal/solve/bench/result"
	"effort/internal/solve/ladder"
	"effort/internal/support/shellword"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

type benchRun struct {
	compare   []string
	shardText string
	maxCost   float64
	yes       bool

	client   *headless.Client
	settings []ladder.Rungs
	shard    bench.Shard
}

func newBenchRunCommand() *cobra.Command {
	var c benchRun
	cmd := &cobra.Command{
		Use:   "run --check COMMAND --max-cost DOLLARS [flags] CLIENT [-- ARGS...]",
		Short: "Have an agent do every task at each level that you compare",
		Long: "Have " + spelling.Or(namesOf(drivable())) + " do every task at your usual level, and again as `effort solve` would: cheap first,\n" +
			"and higher after a failed check. Each run has its own copy of the files before the task's commit.\n" +
			"It says what that is likely to cost, and asks first. After a stop, the same command goes on where it left off.\n" +
			"ARGS go to the client, which gets no permission that you did not give it.",
		Example: `  effort bench run --check "go test ./..." --max-cost 50 claude -- --permission-mode acceptEdits
  effort bench run --check "make test" --compare high --compare medium --compare low,high --max-cost 80 codex -- --sandbox workspace-write`,
		ValidArgs:   namesOf(drivable()),
		Args:        cobra.ArbitraryArgs,
		PreRunE:     c.read,
		Annotations: map[string]string{clientFlagsGo: "last, after --"},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.compare, "compare", nil, "compare these `LEVELS` instead: one such as high, or a ladder such as low,medium,high; may be repeated")
	flags.Float64Var(&c.maxCost, "max-cost", 0, "stop once this command has spent this many `DOLLARS` at list prices")
	flags.StringVar(&c.shardText, "shard", "", "do only one `PART` of the tasks, such as 2/8")
	flags.BoolVarP(&c.yes, "yes", "y", false, "start without asking")
	return withProject(cmd, c.run)
}

func (c *benchRun) read(cmd *cobra.Command, args []string) (err error) {
	var clientArgs []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, clientArgs = args[:dash], args[dash:]
	}
	if len(args) != 1 {
		return usageErrorf("give one client, and its own arguments after --: see `effort bench run --help`")
	}
	if !(c.maxCost > 0) || math.IsInf(c.maxCost, 0) {
		return usageErrorf("say how many dollars it may spend, as in --max-cost 50")
	}
	if cmd.Flags().Changed("shard") {
		if c.shard, err = bench.ParseShard(c.shardText); err != nil {
			return usageErrorf("--shard: %w", err)
		}
	}
	for _, text := range c.compare {
		setting, err := config.ParseRungs(text)
		if err != nil {
			return usageErrorf("--compare: %w", err)
		}
		c.settings = append(c.settings, setting)
	}
	c.client, err = findDrivable(args[0], clientArgs)
	return err
}

func (c *benchRun) run(ctx context.Context, in invocation, project *bench.Project, dir string, tasks bench.Tasks) error {
	if tasks.Setup != "" && !in.cmd.Flags().Changed("setup") {
		return usageErrorf("the tasks were found with a set-up command: add --setup %s, or --setup '' if they need none", shellword.Quote(tasks.Setup))
	}
	if len(tasks.List) == 0 {
		project.Progress("there are no tasks yet, so they are looked for first")
		found, err := findTasks(ctx, project, defaultSearch, dir, tasks)
		if fmt.Fprint(in.cmd.ErrOrStderr(), report.CleanLines(found.String())); err != nil {
			return err
		}
		tasks.List = found.Tasks
	}
	if !slices.ContainsFunc(tasks.List, func(t bench.Task) bool { return !t.Skip }) {
		return usageErrorf("every task in %s is skipped: set skip = false on some, or find more with `effort bench tasks`", bench.TasksFile(dir))
	}
	rows, err := result.Read(dir)
	if err != nil {
		return err
	}
	a := openToDrive(in.config)
	defer a.Close()

	settings, err := c.settle(a, project.Progress)
	if err != nil {
		return err
	}
	plan := project.Plan(c.client, tasks.List, settings, c.shard, rows)
	if plan.Runs() > 0 {
		project.Progress(plan.Describe(c.maxCost))
		if err := c.confirm(ctx, in.cmd); err != nil {
			return err
		}
	}
	summary, err := project.Run(ctx, a, plan, dir, c.maxCost)
	text := summary.String()
	if len(rows)+len(summary.Results) > 0 {
		text += fmt.Sprintf("See what they show with `%s`.\n", nextBench(in.cmd, "report"))
	}
	return cmp.Or(printReport(in.cmd, summary, report.CleanLines(text)), err)
}

// settle returns the settings as they will really run, each once.
func (c *benchRun) settle(a *app.App, progress func(string)) (settings []ladder.Rungs, err error) {
	asked := c.settings
	if asked == nil {
		// No rungs stand for the ladder that solve would climb.
		asked = []ladder.Rungs{{c.client.UsualLevel(a.Settings().Catalog)}, nil}
	}
	for _, given := range asked {
		rungs, err := solve.Rungs(a, c.client, given)
		if err != nil {
			return nil, err
		}
		if given != nil && !slices.Equal(given, rungs) {
			progress(solve.Adjusted(given, rungs))
		}
		if !slices.ContainsFunc(settings, func(s ladder.Rungs) bool { return slices.Equal(s, rungs) }) {
			settings = append(settings, rungs)
		}
	}
	return settings, nil
}

func (c *benchRun) confirm(ctx context.Context, cmd *cobra.Command) error {
	if c.yes {
		return nil
	}
	fmt.Fprint(cmd.ErrOrStderr(), "Start? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is a no.
		answer <- line
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(cmd.ErrOrStderr())
		return context.Cause(ctx)
	case line := <-answer:
		if !isTerminal(cmd.InOrStdin()) {
			fmt.Fprintln(cmd.ErrOrStderr())
		}
		if slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(line))) {
			return nil
		}
	}
	return errors.New("nothing was run: answer y, or add --yes to start without being asked")
}
