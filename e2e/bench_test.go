package e2e

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
	"effort/internal/testkit/gittest"
	"effort/internal/testkit/standin"
)

func TestBenchReportsWhatWasScripted(t *testing.T) {
	for _, client := range []string{"claude", "codex"} {
		t.Run(client, func(t *testing.T) {
			w := harness.New(t)
			clientArgs := solveClients[client](w)
			gittest.Commit(t, w.Project, "Start")
			gittest.Commit(t, w.Project, "Add EASY", "easy", "1", "tests/easy.sh", "test -f easy")
			gittest.Commit(t, w.Project, "Add HARD", "hard", "1", "tests/hard.sh", "test -f hard")
			gittest.Commit(t, w.Project, "Add PAIR", "one", "1", "two", "1", "tests/one.sh", "test -f one", "tests/two.sh", "test -f two")
			w.WriteFile(".codex/config.toml", `developer_instructions = "RULE-MARK"`)
			// Low does the easy task and the half of the pair that its check has. Medium adds the hard one.
			work := map[string]string{"low": "touch easy one", "medium": "touch hard", "high": "touch easy hard one two"}
			w.Provider.Handle(func(r *standin.Request) (standin.Reply, bool) {
				return standin.Shell(work[r.Effective]), r.Kind == standin.Main && r.Step == 0
			})
			w.Effort(append([]string{
				"bench", "run", "--check", `for t in tests/*.sh; do sh $t || exit 1; done`, "--max-cost", "20", "--yes",
				"--compare", "high", "--compare", "low,medium,high",
				"--upstream", "anthropic=" + w.Provider.URL, "--upstream", "openai=" + w.Provider.URL, client, "--",
			}, clientArgs...)...).OK()
			w.AssertClean()

			report := w.Effort("bench", "report", "--json").OK().Stdout
			// Only on the pair can the check miss anything.
			const want = `[[3,3],[3,2],[0,2],1,1]`
			c := gjson.Get(report, "comparisons.0")
			if got := c.Get("[settings.#.tasks,settings.#.solved,settings.#.upper_bound_tasks,check.failed_attempts,check.missed]|@ugly").Raw; got != want {
				t.Errorf("got %s, want %s, in\n%s", got, want, report)
			}
			main := w.Provider.Requests().Of(standin.Main)
			if client == "codex" && !strings.Contains(string(main[0].Body), "RULE-MARK") {
				t.Error("Codex did not read the project's settings in the copy")
			}
			for i, levels := range [][]string{{"high"}, {"low", "medium"}} {
				billed := listPrice(main.Where(func(r *standin.Request) bool { return slices.Contains(levels, r.Effective) }))
				if setting := c.Get("settings").Array()[i]; billed == 0 || math.Abs(3*setting.Get("cost").Float()-billed) > 1e-6 {
					t.Errorf("the provider billed $%g for %s", billed, setting)
				}
			}
		})
	}
}
