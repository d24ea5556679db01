package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/classify"
	"effort/internal/classify/model"
	"effort/internal/config"
	"effort/internal/correction"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/store"
	"effort/internal/view/report"
)

type pickCommand struct {
	input         classify.Input
	batch, dryRun bool
}

func newPickCommand() *cobra.Command {
	var c pickCommand
	cmd := &cobra.Command{
		Use:   "pick [flags] TEXT...",
		Short: "Show the level that the classifier gives a prompt, and why",
		Long: "Show the level that the classifier gives a prompt, and why. Without TEXT, or with -, the prompt is standard input.\n" +
			"Nothing is stored. In a conversation, your goal and the cache also have a say.",
		Example: `  effort pick "commit this"
  effort pick yes --previous-answer "Shall I redesign the lock order?"
  effort pick --batch < prompts.jsonl`,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.input.PreviousPrompt, "previous-prompt", "", "the `TEXT` that you typed before this prompt")
	flags.StringVar(&c.input.PreviousAnswer, "previous-answer", "", "the `TEXT` that the agent answered to that")
	flags.BoolVar(&c.batch, "batch", false, "read JSON Lines of {prompt, previous_prompt, previous_answer}, and write one line for each")
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the requests that a classifier service would get, one a line, and send nothing")
	return withConfig(cmd, c.run)
}

func (c *pickCommand) run(in invocation, args []string) error {
	cmd, cfg := in.cmd, in.config
	retune(cmd, cfg)
	classifier := app.NewClassifier(cfg)
	picker := picker{classifier: classifier, threshold: config.Threshold.Get(cfg), corrections: loadCorrections(cmd, cfg)}
	if c.batch && c.dryRun {
		return usageErrorf("--dry-run takes one prompt: leave out --batch")
	}
	if c.batch {
		if !wantsStdin(args) || c.input.PreviousPrompt+c.input.PreviousAnswer != "" {
			return usageErrorf("--batch takes all of its text from standard input: run `effort pick --batch < FILE`")
		}
		return picker.batch(cmd.Context(), asText(cmd.InOrStdin()), cmd.OutOrStdout(), cmd.ErrOrStderr())
	}

	var err error
	if c.input.Prompt, err = promptOf(cmd, args, "commit this"); err != nil {
		return err
	}
	// A service is told of the repository, as it is in a conversation.
	c.input.Background.Dir, _ = os.Getwd()
	if c.dryRun {
		return printRequests(cmd.OutOrStdout(), cmd.ErrOrStderr(), classifier, c.input)
	}
	result, err := picker.pick(cmd.Context(), c.input)
	if err != nil {
		return err
	}
	if wantsJSON(in.cmd) {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	return printReport(cmd, result, result.String())
}

// loadCorrections goes on without them when the store cannot be read.
func loadCorrections(cmd *cobra.Command, cfg *config.Config) correction.Set {
	stored := app.OpenStore(cfg, store.Options{Inspect: true})
	defer stored.Close()
	set, err := correction.List(cmd.Context(), stored)
	if err != nil {
		notify(cmd.ErrOrStderr(), fmt.Sprintf("your corrections are left out, because %v", err))
	}
	return set
}

type picker struct {
	classifier  classify.Classifier
	threshold   float64
	corrections correction.Set
}

// pickResult is the output of --json and of --batch.
type pickResult struct {
	Level         level.Level            `json:"level"`
	Probabilities classify.Probabilities `json:"probabilities"`
	Reason        string                 `json:"reason"`
	Unfamiliar    bool                   `json:"unfamiliar,omitempty"`
	NeedsContext  bool                   `json:"needs_context,omitempty"`
	// Corrected says that Level is the user's, from "effort wrong". The probabilities are still the classifier's.
	Corrected bool `json:"corrected,omitempty"`
	// Work is how hard the work is to understand, from a classifier that rates that apart.
	Work       classify.Probabilities `json:"work,omitzero"`
	Classifier string                 `json:"classifier"`
	Version    string                 `json:"version"`
}

func (p picker) pick(ctx context.Context, in classify.Input) (pickResult, error) {
	verdict, err := p.classifier.Classify(ctx, in)
	if failure, explained := errors.AsType[*classify.Failure](err); explained {
		return pickResult{}, failure
	} else if err != nil {
		return pickResult{}, fmt.Errorf("ask the classifier: %w: try again, or use --classifier embedded", err)
	}
	result := pickResult{
		Level:         verdict.Level(p.threshold),
		Probabilities: verdict.Effort,
		Work:          verdict.Work,
		Reason:        verdict.Why,
		Classifier:    verdict.Classifier,
		Version:       verdict.Version,
	}
	// With no conversation there is no usual level, so the commonest default stands for it.
	switch corrected := p.corrections.Level(correction.Hash(in.Prompt, in.PreviousAnswer)); {
	case corrected != level.Unset:
		result.Level, result.Reason, result.Corrected = corrected, policy.RememberedReason, true
	case strings.TrimSpace(in.Prompt) == "":
		result.Level, result.Reason = level.Medium, "there is no text to judge, so your usual level stays"
	case verdict.Unfamiliar:
		result.Level, result.Unfamiliar = level.Medium, true
		result.Reason = "the prompt is unlike any that the classifier knows, so your usual level stays"
	case policy.Irreversible(in.Prompt, &verdict):
		result.Level = max(result.Level, level.Medium)
		result.Reason += "; it is hard to undo, so a turn would not go below your usual level"
	case verdict.Call.Doubt != nil:
		result.NeedsContext = true
		result.Reason += ". " + verdict.Call.Doubt.Advice
	case p.needsContext(in, verdict):
		result.NeedsContext = true
		result.Reason += "; context is missing, so a turn would not go below your usual level"
	}
	return result, nil
}

// needsContext asks the policy whether it would refuse to lower a turn on this verdict.
func (p picker) needsContext(in classify.Input, verdict classify.Verdict) bool {
	state := policy.Advance(policy.State{}, policy.Facts{
		Step:     step.Step{Kind: step.Prompt, Text: in.Prompt, ClientLevel: level.XHigh, SavedLevel: level.XHigh},
		Settings: policy.Settings{Mode: policy.Enforce, Threshold: p.threshold},
		Answers:  policy.Answers{Prompt: &verdict},
	})
	return state.Turn.Pick.Note == policy.NoteNeedsContext
}

func (r pickResult) String() string {
	text := fmt.Sprintf("%s: %s\n", r.Level, r.Reason)
	if r.Unfamiliar || r.Corrected || r.Classifier == model.Name {
		return text
	}
	return text + "  " + report.Percentages(r.Probabilities) + "\n"
}
