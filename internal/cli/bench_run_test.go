//go:build unix

package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"effort/internal/solve/bench/result"
)

// useAgent puts a claude in PATH that runs a script and bills a dollar. It returns what the script has said to $seen.
func (r repository) useAgent(script string) (seen func() string) {
	bin := r.t.TempDir()
	text := `#!/bin/sh
prompt=$(cat) level=$CLAUDE_CODE_EFFORT_LEVEL total=1 seen=` + bin + `/seen
` + script + `
echo '{"type":"system","subtype":"init","model":"claude-opus-5-5"}'
echo '{"type":"result","subtype":"success","result":"Done.","total_cost_usd":'$total'}'
`
	if err := os.WriteFile(filepath.Join(bin, "claude"), []byte(text), 0o700); err != nil {
		r.t.Fatal(err)
	}
	r.t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	r.t.Setenv("CLAUDE_CONFIG_DIR", bin)
	r.t.Setenv("ANTHROPIC_MODEL", "claude-opus-5-5")
	return func() string {
		text, _ := os.ReadFile(filepath.Join(bin, "seen"))
		return string(text)
	}
}

func (r repository) rows() (lines []string) {
	rows, err := result.Read(r.out)
	if err != nil {
		r.t.Fatal(err)
	}
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%s tried=%d check=%t all=%t upper=%t $%g", row.Setting, row.Tried, row.PassedCheck, row.PassedAll, row.UpperBound, row.Cost))
	}
	slices.Sort(lines)
	return lines
}

func TestBenchRunHidesTheAnswerAndJudgesByTheCommitsTests(t *testing.T) {
	r := newRepository(t)
	r.commit("Allow all", ".claude/settings.json", "old and wide", "tests/base.sh", "test ! -f junk")
	r.commit("Add a and b", "a", "1", "b", "1", "tests/a.sh", "test -f a", "tests/b.sh", "test -f b")
	r.commit("Allow less", ".claude/settings.json", "", ".claude/settings.local.json", "today's")
	seen := r.useAgent(`
echo $(ls tests) $(cat .claude/*) $(git rev-list --all --count) $(git cat-file --batch-all-objects --batch-check | wc -l) $(grep -rl ` + r.dir + ` .) >> $seen
case $level in
medium) touch a; total=2;; # A resumed conversation reports its running total.
high) touch a b; test -f tests/mine.sh || echo false > tests/mine.sh;;
xhigh) touch a b junk; echo true > tests/base.sh;;
max) echo true > tests/a.sh;;
esac`)
	defer r.watch()()
	r.bench(0, "run", "--max-cost", "20", "--yes", "--compare", "high", "--compare", "Low, medium,high", "--compare", "xhigh", "--compare", "max", "--compare", "high", "claude").
		has("no tasks yet", "4 runs of 1 task", "The likely cost is $", "failed the commit's other tests")
	want := []string{
		"high tried=1 check=true all=true upper=false $1",
		"low,medium,high tried=2 check=true all=false upper=false $2",
		"max tried=1 check=false all=false upper=false $1",
		"xhigh tried=1 check=false all=false upper=false $1",
	}
	if got := r.rows(); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	changes, _ := filepath.Glob(filepath.Join(r.out, "changes", "*-claude-low-medium-high.diff"))
	if patch, _ := os.ReadFile(strings.Join(changes, "")); !strings.HasPrefix(string(patch), "diff --git a/a b/a\nnew file") || strings.Contains(string(patch), "tests") {
		t.Errorf("the ladder's change, in %v, is\n%s", changes, patch)
	}
	r.effort("bench", "report", "--dir", r.out).has("They are in " + filepath.Join(r.out, "changes"))
	// The six objects are a commit, three folders and two files.
	if got, want := seen(), strings.Repeat("base.sh today's 1 6\n", 5); got != want {
		t.Errorf("the agent saw\n%swant\n%s", got, want)
	}
}

func TestBenchRunAsksStopsResumesAndShards(t *testing.T) {
	r := newRepository(t)
	for _, name := range []string{"a", "b", "c"} {
		r.commit("Add "+name, name, "1", "tests/"+name+".sh", "test -f "+name)
	}
	seen := r.useAgent(`pwd >> $seen; touch a b c`)
	run := func(code int, args ...string) screen {
		t.Helper()
		return r.bench(code, "run", append(args, "claude", "--", "--effort", "xhigh")...)
	}
	run(exitFailure, "--max-cost", "9").has("at xhigh and at low then medium then high", "add --yes")
	run(exitFailure, "--max-cost", "9", "--yes", "--check", "true").has("pass before the commit", "no task could be run")
	if seen() != "" {
		t.Fatal("the agent was started")
	}
	run(exitFailure, "--max-cost", "1.5", "--yes", "--shard", "1/2").has("Finished 1 of 4 runs for $2.00", "spending limit of $1.5")
	run(0, "--max-cost", "9", "--yes", "--shard", "1/2").has("Finished 3 of 3 runs")
	run(0, "--max-cost", "9", "--yes", "--shard", "2/2").has("Finished 2 of 2 runs")
	run(0, "--max-cost", "9").has("nothing left to run")
	if got := r.rows(); len(got) != 6 || !slices.Equal(slices.Compact(got), []string{
		"low,medium,high tried=1 check=true all=true upper=true $1", "xhigh tried=1 check=true all=true upper=true $1",
	}) {
		t.Errorf("got %q", r.rows())
	}
	if folders := slices.Sorted(strings.Lines(seen())); len(slices.Compact(folders)) != 7 {
		t.Errorf("each run, also the one cut short, needs a path of its own:\n%s", seen())
	}
	r.editTasks("Add b", "Reworded")
	run(exitFailure, "--max-cost", "9").has("2 runs of 1 task")
	run(exitFailure, "--max-cost", "0.5", "--yes").has("raise --max-cost")
	r.editTasks("skip = false", "skip = true")
	r.effort("bench", "report", "--dir", r.out).has("2 of 2").lacks("3 of 3")
}

func TestBenchRunStopsForAnAgentThatChangesNothing(t *testing.T) {
	r := newRepository(t)
	for _, name := range []string{"a", "b"} {
		r.commit("Add "+name+", ultrathink of @secret", name, "1", "tests/"+name+".sh", "test -f "+name)
	}
	seen := r.useAgent(`echo "$prompt" >> $seen`)
	r.bench(exitFailure, "run", "--max-cost", "99", "--yes", "claude").has("Finished 3 of 4 runs", "changed no file", "--permission-mode acceptEdits")
	if !strings.Contains(seen(), `ultra-think of \@secret`) {
		t.Errorf("a commit's message must not steer the client:\n%s", seen())
	}
}

func TestBenchRunKeepsNoResultOfAClientThatFailed(t *testing.T) {
	r := newRepository(t)
	r.commit("Add a", "a", "1", "tests/a.sh", "test -f a")
	r.useAgent(`echo "429 rate limit" >&2; exit 1`)
	defer r.watch()()
	r.bench(exitFailure, "run", "--max-cost", "9", "--yes", "claude").has("met a rate limit", "No run was finished")
	if rows := r.rows(); len(rows) > 0 {
		t.Errorf("got %q", rows)
	}
	for want, args := range map[string]string{
		"how many dollars": "--max-cost NaN claude", "give one client": "", "write 2/8": "--shard 9/8 claude",
		"goes down": "--compare high,low claude", "did you mean": "--compare hihg claude", "leave out --resume": "claude -- --resume x",
	} {
		r.bench(exitUsage, "run", append([]string{"--max-cost", "9"}, strings.Fields(args)...)...).has(want)
	}
}

func TestSolveStartsAtTheUsualLevelBehindACheckThatBenchSawMiss(t *testing.T) {
	r := newRepository(t)
	for _, name := range []string{"a", "b", "c"} {
		r.commit("Add "+name, name, "1", name+"2", "1", "tests/"+name+"1.sh", "test -f "+name, "tests/"+name+"2.sh", "test -f "+name+"2")
	}
	r.useAgent("touch a b c d")
	r.effort("bench", "report").has("No task has run yet")
	r.effort("bench", "run", "--check", runTests, "--compare", "low", "--compare", "medium", "--max-cost", "9", "--yes", "claude")
	r.commit("Want d", "tests/d.sh", "test -f d")
	r.effort("solve", "--check", runTests, "claude", "add d").has("misses too many failures")
	r.exits(exitFailure, "solve", "--check", "false", "claude", "add e").lacks("misses too many failures")
}
