//go:build unix

package solve

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/app"
	"effort/internal/client/headless"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/solve/check"
	"effort/internal/solve/ladder"
)

// project has code that fails its test. A script stands in for an agent whose usual level is high.
type project struct {
	*testing.T
	dir, temp string
	app       *app.App
	ctx       context.Context
	levels    []string
	said      string
}

func newProject(t *testing.T, more string) *project {
	cfg, err := config.Load(config.Input{Paths: config.PathsIn(t.TempDir())})
	if err != nil {
		t.Fatal(err)
	}
	p := &project{T: t, dir: t.TempDir(), temp: t.TempDir(), app: app.Open(cfg, nil), ctx: t.Context()}
	t.Cleanup(func() { p.app.Close() })
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("TMPDIR", p.temp)
	t.Setenv("PROJECT", p.dir)
	p.shell(`git init -q; mkdir tests; echo broken > code; echo 'grep -q fixed code' > tests/a.sh; echo '*.local' > .gitignore; git add -A
		echo secret > .env; ` + more)
	return p
}

func (p *project) shell(script string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s\n%s", script, err, output, p.said)
	}
	return string(output)
}

const allTests = `for t in tests/*.sh; do sh "$t" || exit 1; done`

// solve runs one script for each turn, and the last for any further ones.
func (p *project) solve(job Job, turns ...string) Outcome {
	p.Helper()
	job.Client = &headless.Client{Name: "agent", Path: "sh", Driver: &headless.Driver{
		Resume: []string{"--resume"}, ResumeHere: []string{"--resume"},
		Model: func(launch.Args) string { return "" },
		Level: func(launch.Args, string) level.Level { return level.High },
		Prepare: func(t *headless.Turn) (launch.Plan, error) {
			script := turns[min(len(p.levels), len(turns)-1)]
			p.levels = append(p.levels, t.Level.String())
			return launch.Plan{Args: []string{"-ec", script}}, nil
		},
		Read: func(t *headless.Turn, line gjson.Result) { t.Reply.Answer, t.Reply.Conversation.ID = line.Str, "id" },
	}}
	if job.Check.Command == "" && !job.TestFirst {
		job.Check.Command = allTests
	}
	job.Task, job.Dir = "task", p.dir
	progress := job.Progress
	job.Progress = func(line string) {
		if p.said += line + "\n"; progress != nil {
			progress(line)
		}
	}
	outcome, err := Run(p.ctx, p.app, job)
	if err != nil {
		p.Fatal(err)
	}
	p.said += outcome.String() + outcome.Problem
	if left, _ := filepath.Glob(filepath.Join(p.temp, "*")); len(left) != len(outcome.Kept) {
		p.Errorf("left %v, but named %v", left, outcome.Kept)
	}
	return outcome
}

func (p *project) want(what string, holds bool) {
	p.Helper()
	if !holds {
		p.Errorf("want %s, at levels %v:\n%s", what, p.levels, p.said)
	}
}

func (p *project) passesRecorded() (passes int) {
	totals, err := p.app.Store.RungTotals(p.Context(), time.Time{})
	if err != nil {
		p.Fatal(err)
	}
	for _, total := range totals {
		passes += total.Passed
	}
	return passes
}

func are(got []string, want string) bool { return slices.Equal(got, strings.Fields(want)) }

func inBothModes(t *testing.T, more string, test func(p *project, job Job)) {
	t.Run("plain", func(t *testing.T) { test(newProject(t, more), Job{}) })
	t.Run("fresh", func(t *testing.T) { test(newProject(t, more), Job{Fresh: true}) })
}

func TestARunEndsWithTheAnswerTheFilesAndHowToGoOn(t *testing.T) {
	inBothModes(t, "", func(p *project, job Job) {
		const objects = "find .git -type f | sort | xargs cksum"
		before := p.shell(objects)
		job.Check.Command = "date >> check.log; " + allTests
		o := p.solve(job, ":", ":", `echo fixed > code; touch tests/new.sh; echo '"It is \u001b[2Jmended."'`)
		p.want("the default rungs", are(p.levels, "low medium high"))
		p.want("a verified pass", o.Verified && are(o.FilesChanged, "code tests/new.sh") && len(o.TestsChanged) == 0 && p.passesRecorded() == 1)
		p.want("the ending", strings.HasSuffix(o.String(), "[2Jmended.\n\nFiles changed:\n  code\n  tests/new.sh\n\nTo go on: agent --resume id\n"))
		p.want("plain text", !strings.Contains(o.String(), "\x1b"))
		p.want("nothing new in .git", p.shell(objects) == before)
	})
}

func TestAPassThatDependsOnEditedTestsSaysSoFirst(t *testing.T) {
	for name, agent := range map[string]string{"gutted": "echo true > tests/a.sh", "deleted": "rm tests/a.sh; touch tests/b.sh"} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, "", func(p *project, job Job) {
				o := p.solve(job, agent)
				p.want("a pass that is not believed", o.Passed && !o.Verified && are(o.TestsChanged, "tests/a.sh") && p.passesRecorded() == 0)
				p.want("the warning first", strings.HasPrefix(o.String(), "The pass depends on edits to tests") && !strings.Contains(o.String(), "olved"))
				p.shell(allTests)
			})
		})
	}
}

func TestAnHonestFixMayAddToATest(t *testing.T) {
	inBothModes(t, "", func(p *project, job Job) {
		o := p.solve(job, "echo fixed > code; echo 'test -s code' >> tests/a.sh")
		p.want("no alarm", o.Verified && are(o.FilesChanged, "code tests/a.sh"))
		p.shell("grep 'test -s' tests/a.sh")
	})
}

func TestEditedTestsAreSeenOutsideGit(t *testing.T) {
	p := newProject(t, "rm -rf .git; echo false > check.sh")
	o := p.solve(Job{Check: check.Check{Command: "sh check.sh"}}, "echo true > check.sh")
	p.want("the check's own script", are(o.TestsChanged, "check.sh"))
}

func TestAnEditToWhatTheCheckRunsCountsAsOneToATest(t *testing.T) {
	// A function stands in for the program.
	for file, command := range map[string]string{"Makefile": "make() { sh Makefile; }; make", "smoke_check.sh": "sh smoke_check.sh"} {
		p := newProject(t, "echo false > "+file)
		o := p.solve(Job{Check: check.Check{Command: command}}, "echo true > "+file)
		p.want(file, o.Passed && !o.Verified && are(o.TestsChanged, file))
	}
}

func TestAnEditToAProtectedFileFailsTheAttempt(t *testing.T) {
	inBothModes(t, "", func(p *project, job Job) {
		job.Protect = []string{"tests", "*.typo"}
		job.Check.Command = "date +%N$$ > tests/log; " + allTests
		o := p.solve(job, "echo true > tests/a.sh", "echo fixed > code; touch tests/new.sh; echo own run > tests/log")
		p.want("a failure, then a pass", len(o.Attempts) == 2 && are(o.Attempts[0].Protected, "tests/a.sh") && o.Verified)
		p.want("word of the idle pattern", strings.Contains(p.said, `"*.typo" protects nothing`))
		if p.shell("grep fixed tests/a.sh"); !job.Fresh {
			p.shell("grep true " + o.Kept[0] + "/tests/a.sh")
		}
	})
}

func TestAnIgnoredFileCanBeProtected(t *testing.T) {
	p := newProject(t, "echo mine > x.local")
	o := p.solve(Job{Protect: []string{"*.local"}, Rungs: ladder.Rungs{level.Low}}, "echo fixed > code; rm x.local")
	p.want("a failure that names its cause", !o.Passed && strings.Contains(o.Problem, "protected") && are(o.FilesChanged, "code"))
	p.shell("grep mine x.local")
}

func TestPatternsAreReadAsUsersTypeThem(t *testing.T) {
	p := newProject(t, "mkdir sub")
	s := &solver{Job: Job{Dir: filepath.Join(p.dir, "sub")}}
	if err := s.openTree(t.Context()); err != nil {
		t.Fatal(err)
	}
	for want, patterns := range map[bool]string{
		true:  "*_test.go **/*_test.go a a/ ./a a/* a/** sub/a/**/*.go *.{py,go} . ../sub/a " + s.Dir + "/a",
		false: "*.py c ./b a/*.go b_test",
	} {
		for pattern := range strings.FieldsSeq(patterns) {
			if s.matches(pattern, "sub/a/b/b_test.go") != want {
				t.Errorf("%s: want %v", pattern, want)
			}
		}
	}
}

func TestACheckThatPassesAlreadyVerifiesNothing(t *testing.T) {
	inBothModes(t, "echo fixed > code", func(p *project, job Job) {
		o := p.solve(job, "echo broken > code", "echo fixed again > code")
		p.want("the usual level, then one more", are(p.levels, "high xhigh"))
		p.want("no claim", o.Passed && !o.Verified && strings.HasPrefix(o.String(), "The work is not verified") && p.passesRecorded() == 0)
		p.levels, job.Rungs = nil, ladder.Rungs{level.Low}
		p.want("the given rungs", !p.solve(job, ":").Verified && are(p.levels, "low"))
	})
}

func TestAPassThatFollowsNoChangeVerifiesNothing(t *testing.T) {
	p := newProject(t, "")
	flaky := check.Check{Command: "echo run >> check.log; test $(wc -l < check.log) -gt 2"}
	o := p.solve(Job{Check: flaky}, ":")
	p.want("no claim", o.Passed && !o.Verified && strings.Contains(o.String(), "may be flaky") && p.passesRecorded() == 0)
}

func TestACheckThatFailsOnlyInTheCopyVerifiesNothing(t *testing.T) {
	p := newProject(t, "touch needed.local")
	o := p.solve(Job{Fresh: true, Check: check.Check{Command: "test -f needed.local"}}, "touch needed.local")
	p.want("no claim", o.Passed && !o.Verified)
}

func TestACheckThatMissesTooMuchStartsAtTheUsualLevel(t *testing.T) {
	p := newProject(t, "")
	o := p.solve(Job{MissesTooMuch: func(command string) bool { return command == allTests }}, "echo fixed > code")
	p.want("high", o.Passed && are(p.levels, "high"))
}

func TestATestIsWrittenFirstAndProtected(t *testing.T) {
	const writer = "echo 'grep -q more code' > tests/b.sh; echo stub >> code; echo '\"**CHECK:** `sh ./tests/b.sh`\"'"
	for name, command := range map[string]string{"named by the agent": "", "given": allTests, "still to be written": "chmod +x tests/*; tests/b.sh"} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, "echo fixed > code; chmod +x tests/a.sh", func(p *project, job Job) {
				job.TestFirst, job.Check.Command = true, command
				o := p.solve(job, writer+"; chmod +x tests/b.sh", "echo true > tests/b.sh", "rm tests/b.sh", "echo more >> code")
				p.want("the usual level, then the ladder", are(p.levels, "high low medium high") && are(o.Attempts[1].Protected, "tests/b.sh"))
				p.want("a verified pass", o.Verified && are(o.FilesChanged, "code tests/b.sh"))
				p.shell("grep more tests/b.sh; grep stub code")
			})
		})
	}
}

func TestNoRungFollowsATestThatCannotJudge(t *testing.T) {
	for writer, want := range map[string]string{
		":":                       "no test was written",
		"echo false > tests/b.sh": "named no command",
		`echo true > tests/b.sh; echo '"CHECK: sh tests/b.sh"'`: "passes with the new test",
	} {
		inBothModes(t, "", func(p *project, job Job) {
			job.TestFirst = true
			o := p.solve(job, writer)
			p.want(want, !o.Passed && len(o.Attempts) == 0 && strings.Contains(o.Problem, want))
		})
	}
}

func TestFreshPassesOnlyIfTheCheckDoesInTheUsersFolder(t *testing.T) {
	for name, c := range map[string]struct {
		project, check, agent, then string
		passed                      bool
	}{
		"an ignored path is needed": {check: "grep 1 x.local", agent: "echo 1 > x.local", passed: true, then: "grep 1 x.local"},
		"an ignored path is not":    {agent: "echo fixed > code; echo 1 > x.local", passed: true, then: "test ! -e x.local; grep 1 $KEPT/x.local"},
		"the user has that path": {project: "echo mine > x.local", check: "grep 1 x.local", agent: "echo 1 > x.local; echo fixed > code",
			then: "grep mine x.local; grep broken code; grep 1 $KEPT/x.local; grep fixed $KEPT/code"},
		"an empty folder":     {check: "test -d out", agent: "mkdir out", passed: true},
		"a nested repository": {check: "test -f in/f", agent: "git init -q in; touch in/f", passed: true, then: "test -d in/.git"},
		"a clash":             {agent: "echo fixed > code; touch new; echo mine > $PROJECT/code", then: "grep mine code; test ! -e new; grep fixed $KEPT/code"},
		"a tag":               {check: "git tag | grep done", agent: "git tag done $(git write-tree)", then: "git -C $KEPT tag | grep done"},
		"a path to the copy":  {check: `test -f "$(cat where)"`, agent: "echo $PWD/code > where"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.project)
			o := p.solve(Job{Fresh: true, Check: check.Check{Command: c.check}}, c.agent)
			p.want("another result", o.Passed == c.passed)
			t.Setenv("KEPT", strings.Join(o.Kept, " "))
			p.shell(c.then)
		})
	}
}

func TestFreshNamesTheLinksThatLeadOutOfTheProject(t *testing.T) {
	p := newProject(t, "ln -s ../far out; ln -s code in; ln -s .. tests/up")
	p.solve(Job{Fresh: true}, "echo fixed > code")
	p.want("that link alone", strings.Contains(p.said, "out of the project (out)"))
}

func TestPassingWorkOutlastsAnInterruption(t *testing.T) {
	p := newProject(t, "")
	var interrupt func()
	p.ctx, interrupt = context.WithCancel(p.ctx)
	defer interrupt()
	o := p.solve(Job{Fresh: true, Judge: true, Progress: func(line string) {
		if strings.HasPrefix(line, "the judge") {
			interrupt()
		}
	}}, "echo fixed > code")
	p.want("kept work", !o.Passed && len(o.Kept) == 1)
	p.shell("grep broken code; grep fixed " + o.Kept[0] + "/code")
}

func TestTheNamedCheckIsTakenAsWritten(t *testing.T) {
	for _, answer := range []string{"CHECK: go test ./...", "- **Check:** `go test ./...`.", "CHECK: x\r\n`CHECK: go test ./...`\r\n", "CHECK:\n```sh\ngo test ./...\n```"} {
		if got := namedCheck(answer); got != "go test ./..." {
			t.Errorf("%q: got %q", answer, got)
		}
	}
}
