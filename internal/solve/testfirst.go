package solve

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"effort/internal/client/headless"
	"effort/internal/solve/workspace"
	"effort/internal/support/redact"
)

// checkLine matches "CHECK: command", also as a list item, in bold or in backticks.
var checkLine = regexp.MustCompile("(?im)^[ \\t>*_#`-]*check[*_]*:[*_]*\\s*(?:```\\w*\\n)?(.*)$")

// namedCheck returns the command on an answer's last CHECK line, or nothing.
func namedCheck(answer string) string {
	matches := checkLine.FindAllStringSubmatch(answer, -1)
	if matches == nil {
		return ""
	}
	command := strings.TrimSpace(matches[len(matches)-1][1])
	if quoted, found := strings.CutPrefix(command, "`"); found {
		command, _, _ = strings.Cut(strings.TrimLeft(quoted, "`"), "`")
	} else if strings.Count(command, "`") == 1 {
		command = strings.TrimSuffix(command, "`")
	}
	return command
}

// writeTest has a test written at the usual level, sees it fail, and makes it part of where every rung starts.
func (s *solver) writeTest(ctx context.Context) error {
	// The client's own model writes it, whichever the seats name.
	tester := seat{name: "tester", level: s.Client.UsualLevel(s.app.Settings().Catalog)}
	s.Progress(fmt.Sprintf("%s writes a failing test at %s", s.Client.Name, tester.level))
	return s.inWorkdir(ctx, func(at workdir) error {
		var reply headless.Reply
		written, err := s.watch(ctx, at, func() (err error) {
			s.outcome.Tester = &Turn{}
			*s.outcome.Tester, reply, err = s.ask(ctx, at, tester, headless.Call{Prompt: s.testPrompt(), Level: tester.level})
			return err
		})
		if s.noteReply(reply); err == nil {
			err = s.adoptTest(ctx, at, written, reply.Answer)
		}
		if err != nil && at.copy != nil && len(s.newTests) > 0 {
			return s.keep(at.copy, err)
		}
		return err
	})
}

func (s *solver) adoptTest(ctx context.Context, at workdir, written *workspace.State, answer string) error {
	if edited := s.undoProtected(at, written); len(edited) > 0 {
		return fmt.Errorf("the new test was put in protected files (%s): protect fewer, or ask for a new file in the prompt", some(edited))
	}
	// Code that the test needs in order to compile stays open to the rungs.
	change := s.agentsChange(s.base, written).Only(written.Has).Without(written.Ignores).Without(s.isByProduct)
	if s.newTests = change.Only(s.isTest).Paths(); len(s.newTests) == 0 {
		s.newTests = change.Without(s.base.Has).Paths()
	}
	if len(s.newTests) == 0 {
		return errors.New("no test was written in a file of its own that git does not ignore. " + s.Client.EditAdvice())
	}
	if s.check.Command == "" {
		if s.check.Command = namedCheck(answer); s.check.Command == "" {
			return errors.New("the agent wrote a test, but named no command that runs it: give that with --check")
		}
		s.Progress("the check is now: " + redact.Text(s.check.Command))
	}
	if err := s.backup.Save(ctx, written, func(name string) bool { return s.Fresh || slices.Contains(s.newTests, name) }); err != nil {
		return err
	}
	result, err := s.check.Probe(ctx, at.Dir())
	if err != nil {
		return err
	} else if result.Passed {
		return fmt.Errorf("the check passes with the new test (%s), so it cannot tell when the task is done: see that the check runs it, and that the task is still to do", some(s.newTests))
	}
	// What a test leaves beside itself, such as compiled code, changes with every run.
	checked, err := s.state(ctx, at)
	if err != nil {
		return err
	}
	for _, name := range workspace.Compare(written, checked).Without(checked.Tracks).Paths() {
		s.byProducts[name] = !slices.Contains(s.newTests, name)
	}
	s.Progress("the new test fails, as it must, and is now protected: " + some(s.newTests))
	s.start, s.passedBefore = written, false
	return nil
}
