package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"effort/internal/solve/bench"
	"effort/internal/view/report"
)

var defaultSearch = bench.Search{Limit: 60, MaxFiles: 40}

var errNoTasks = errors.New("no usable commit was found: a task is a commit that changes both code and tests, " +
	"where the check fails before it and passes after it. Look at the reasons above, or try a longer history")

func newBenchTasksCommand() *cobra.Command {
	var search bench.Search
	cmd := &cobra.Command{
		Use:   "tasks --check COMMAND [flags]",
		Short: "Find the commits that can be tasks, without calling a model",
		Long: "Find the commits that change both code and tests, where the new tests fail before and pass after, twice each.\n" +
			"The check gets the commit's test files in $EFFORT_TEST_FILES, one a line. No model is called.",
		Example: `  effort bench tasks --check "go test -count=1 ./..."
  effort bench tasks --check 'npx vitest run $EFFORT_TEST_FILES' --setup "npm ci" --limit 20`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().IntVar(&search.Limit, "limit", defaultSearch.Limit, "stop at `N` tasks")
	cmd.Flags().IntVar(&search.MaxFiles, "max-files", defaultSearch.MaxFiles, "leave out a commit that changes more than `N` files")
	return withProject(cmd, func(ctx context.Context, _ invocation, project *bench.Project, dir string, known bench.Tasks) error {
		if search.Limit < 1 || search.MaxFiles < 1 {
			return usageErrorf("--limit and --max-files must be above 0: leave one out for its default")
		}
		found, err := findTasks(ctx, project, search, dir, known)
		text := found.String()
		if err == nil {
			text += "\nRead the tasks' prompts, then have an agent do them. This says the likely cost and asks first:\n  " +
				nextBench(cmd, "run", "check", "setup", "check-timeout") + " --max-cost 50 claude -- --permission-mode acceptEdits\n"
		}
		return cmp.Or(printReport(cmd, found, report.CleanLines(text)), err)
	})
}

// findTasks saves what it finds, even if it does not get to the end.
func findTasks(ctx context.Context, project *bench.Project, search bench.Search, dir string, known bench.Tasks) (bench.Found, error) {
	found, err := project.Mine(ctx, search, known)
	if len(found.Tasks) == 0 {
		return found, cmp.Or(err, errNoTasks)
	}
	found.File = bench.TasksFile(dir)
	if found.Drops(known) {
		old := found.File + ".old"
		if err := os.Rename(found.File, old); err != nil {
			return found, fmt.Errorf("keep the earlier tasks: %w", err)
		}
		project.Progress("some earlier tasks were not found again with these commands, so their file is kept as " + old)
	}
	return found, cmp.Or(bench.Tasks{Check: project.Check.Command, Setup: project.Setup, List: found.Tasks}.Write(dir), err)
}
