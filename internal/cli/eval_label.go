package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"effort/internal/classify"
	"effort/internal/classify/eval"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/store"
	"effort/internal/support/proctree"
	"effort/internal/support/redact"
	"effort/internal/view/report"
)

func newEvalLabelCommand() *cobra.Command {
	var agents []string
	cmd := &cobra.Command{
		Use:   "label",
		Short: "Label the sampled turns, by keypress or through agents",
		Long: "Show each sampled turn that you have not labelled, and take one key for it.\n\n" +
			"With --by, put each turn to a command instead: it gets the question on standard input and prints a level.\n" +
			"That sends the redacted turn wherever the command sends it, at your cost. Of several agents the median\n" +
			"counts, a tie goes up, and your own label beats them all.",
		Example: `  effort eval label
  effort eval label --by "claude -p" --by "codex exec --skip-git-repo-check -"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return labelTurns(cmd, agents) },
	}
	cmd.Flags().StringArrayVar(&agents, "by", nil, "a shell `COMMAND` that labels; repeatable")
	return cmd
}

func labelTurns(cmd *cobra.Command, agents []string) error {
	set, err := loadEvalSet(cmd)
	if err != nil {
		return err
	}
	if len(set.Cases) == 0 {
		return errors.New("there is no turn to label: run `effort eval sample` first")
	}
	if len(agents) == 0 {
		err = labelByKey(cmd, set)
	} else {
		err = labelByAgents(cmd, set, agents)
	}
	if labelled := len(set.Labelled()); labelled > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "Turns with a label: %d. Next: `effort eval score`.\n", labelled)
	}
	return err
}

// labelByAgents goes on past an agent that fails, but not past a signal: each one spends the user's money.
func labelByAgents(cmd *cobra.Command, set *evalSet, agents []string) (err error) {
	ctx, release := untilSignal(cmd.Context())
	defer release()
	for _, agent := range agents {
		err = errors.Join(err, labelByAgent(ctx, cmd, set, agent))
		if stop, signalled := errors.AsType[interruption](context.Cause(ctx)); signalled {
			return exitError{launch.SignalCode(stop.signal), errors.New("interrupted: the labels so far are kept; run the command again to go on")}
		}
	}
	return err
}

var labelKeys = map[rune]level.Level{
	'1': level.Low, '2': level.Medium, '3': level.High, '4': level.XHigh,
	'l': level.Low, 'm': level.Medium, 'h': level.High, 'x': level.XHigh,
}

// labelByKey saves after each key. It shows no other label or pick, which would sway the user's.
func labelByKey(cmd *cobra.Command, set *evalSet) error {
	const keys = "1 low  2 medium  3 high  4 xhigh  s skip  b back  q quit > "
	open := slices.DeleteFunc(slices.Clone(set.Cases), func(c *eval.Case) bool { return c.Labels[store.ByUser] != level.Unset })
	out, in := cmd.OutOrStdout(), bufio.NewReader(cmd.InOrStdin())
	fmt.Fprintf(out, "What is the least effort that each turn needed?\n\n%s\n", classify.Scale)
	for i := 0; i < len(open); {
		fmt.Fprintf(out, "\nTurn %d of %d\n%s%s", i+1, len(open), describeCase(open[i]), keys)
		key, err := readKey(cmd.InOrStdin(), in)
		fmt.Fprintln(out, labelKeys[key])
		switch {
		case errors.Is(err, io.EOF) || key == 'q':
			return nil
		case err != nil:
			return err
		case key == 'b':
			i = max(0, i-1)
		case key == 's':
			i++
		default:
			if err := set.saveLabel(open[i], store.ByUser, labelKeys[key]); err != nil {
				return err
			}
			i++
		}
	}
	return nil
}

func (s *evalSet) saveLabel(c *eval.Case, labeller string, l level.Level) error {
	saved, err := eval.SaveLabel(s.Path, c, labeller, l)
	if err == nil {
		s.Cases = saved
	}
	return err
}

func describeCase(c *eval.Case) string {
	const before, typed = 300, 1200
	text := ""
	if c.PreviousPrompt+c.PreviousAnswer != "" {
		text = fmt.Sprintf("  before: %s\n  answer: %s\n", report.Clean(redact.Cut(c.PreviousPrompt, before)), report.Clean(redact.Cut(c.PreviousAnswer, before)))
	}
	return fmt.Sprintf("%s  TYPED:  %s\n", text, report.Clean(redact.Cut(c.Prompt, typed)))
}

// readKey waits for a key that means something. A terminal is raw only meanwhile, so Ctrl-C comes as a key.
func readKey(stdin io.Reader, in *bufio.Reader) (rune, error) {
	if file, is := stdin.(*os.File); is && isTerminal(file) {
		state, err := term.MakeRaw(int(file.Fd()))
		if err != nil {
			return 0, err
		}
		defer func() { _ = term.Restore(int(file.Fd()), state) }()
	}
	const interrupt, endOfInput, escape = 3, 4, 27
	for {
		key, _, err := in.ReadRune()
		switch key = unicode.ToLower(key); {
		case err != nil:
			return 0, err
		case key == interrupt || key == endOfInput:
			return 'q', nil
		case key == escape:
			// An arrow or function key comes as one burst, whose letters are no answer.
			_, _ = in.Discard(in.Buffered())
		case labelKeys[key] != level.Unset || strings.ContainsRune("sbq", key):
			return key, nil
		}
	}
}

func labelByAgent(ctx context.Context, cmd *cobra.Command, set *evalSet, command string) error {
	const failuresInARow = 3
	// An empty folder keeps a project's instructions out of the answer, and its files out of the agent's reach.
	dir, err := os.MkdirTemp("", "effort-label-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	labeller, failures := "agent: "+redact.Text(strings.TrimSpace(command)), 0
	for i, c := range set.Cases {
		if c.Labels[labeller] != level.Unset {
			continue
		}
		answer, err := askAgent(ctx, command, dir, c.Question())
		if err != nil {
			if failures++; failures == failuresInARow || ctx.Err() != nil {
				return fmt.Errorf("%s: %w: the labels so far are kept; check the command and run it again", labeller, err)
			}
			notify(cmd.ErrOrStderr(), fmt.Sprintf("turn %d is left out: %v", i+1, err))
			continue
		}
		failures = 0
		if err := set.saveLabel(c, labeller, answer); err != nil {
			return err
		}
		notify(cmd.ErrOrStderr(), fmt.Sprintf("%s: turn %d of %d is labelled", labeller, i+1, len(set.Cases)))
	}
	return nil
}

func askAgent(ctx context.Context, command, dir, question string) (level.Level, error) {
	const timeout, shown = 3 * time.Minute, 200
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var reply, complaint proctree.Output
	agent := exec.Command("sh", "-c", command)
	agent.Dir, agent.Env = dir, append(os.Environ(), config.Mode.Variable()+"="+string(policy.Off))
	agent.Stdin, agent.Stdout, agent.Stderr = strings.NewReader(question), &reply, &complaint
	code, err := proctree.Run(ctx, agent)
	if err == nil && code != 0 {
		err = fmt.Errorf("exit code %d: %s", code, redact.Excerpt(complaint.String(), shown))
	}
	answer := eval.ReadAnswer(reply.String())
	if err == nil && answer == level.Unset {
		err = fmt.Errorf("the reply names no single level: %q", redact.Excerpt(reply.String(), shown))
	}
	return answer, err
}
