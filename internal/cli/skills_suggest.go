package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/skills"
	"effort/internal/skills/skilllog"
	"effort/internal/view/report"
)

// suggestResult is the output of --json. A batch gives the suggestion alone.
type suggestResult struct {
	// Suggestion is null for none.
	Suggestion *string `json:"suggestion"`
	*skilllog.Verdict
}

func newSkillsSuggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest [flags] TEXT...",
		Short: "Show the skill that a prompt would get, and why",
		Long:  "Show the skill that a prompt would get, and why. Without TEXT, or with -, the prompt is standard input. Nothing is stored.",
		Example: `  effort skills suggest "combine these PDFs"
  effort skills suggest --batch --skills-dir ./skills < prompts.jsonl`,
	}
	cmd.Flags().Bool("batch", false, "read JSON Lines of {prompt}, and write {suggestion} for each")
	addSkillsDir(cmd)
	return withConfig(cmd, suggestSkill)
}

func suggestSkill(in invocation, args []string) error {
	cmd := in.cmd
	suggest, err := newSuggester(in)
	if err != nil {
		return err
	}
	if batch, _ := cmd.Flags().GetBool("batch"); batch {
		if !wantsStdin(args) {
			return usageErrorf("--batch takes all of its text from standard input: run `effort skills suggest --batch < FILE`")
		}
		return answerLines(asText(cmd.InOrStdin()), cmd.OutOrStdout(), cmd.ErrOrStderr(), func(line []byte) (any, error) {
			var fields struct{ Prompt *string }
			if json.Unmarshal(line, &fields) != nil || fields.Prompt == nil {
				return nil, errors.New(`there is no prompt: write one object a line, such as {"prompt": "combine these PDFs"}`)
			}
			result, err := suggest(*fields.Prompt)
			return suggestResult{Suggestion: result.Suggestion}, err
		})
	}

	prompt, err := promptOf(cmd, args, "combine these PDFs")
	if err != nil {
		return err
	}
	result, err := suggest(prompt)
	if err != nil {
		return err
	}
	return printReport(in.cmd, result, report.SkillVerdictText(*result.Verdict))
}

// newSuggester loads the roster once, and names what it left out of a folder that was asked for.
func newSuggester(in invocation) (func(prompt string) (suggestResult, error), error) {
	r, err := skillRoster(in)
	if err != nil {
		return nil, err
	}
	if in.cmd.Flag("skills-dir").Changed {
		for _, each := range r.LeftOut {
			notify(in.cmd.ErrOrStderr(), report.Clean(fmt.Sprintf("%s is left out: %s", each.Name, each.Why)))
		}
		if len(r.Skills) == 0 {
			notify(in.cmd.ErrOrStderr(), "there are no skills: --skills-dir is the folder that holds a folder for each skill")
		}
	}
	judge, wait := app.NewSkillJudge(in.config)
	return func(prompt string) (suggestResult, error) {
		ctx, cancel := context.WithTimeout(in.cmd.Context(), wait)
		defer cancel()
		verdict := skills.Suggest(ctx, judge, prompt, r)
		result := suggestResult{Verdict: &verdict}
		if verdict.Failed {
			return result, errors.New(verdict.Reason)
		}
		if verdict.Suggestion != "" {
			result.Suggestion = &verdict.Suggestion
		}
		return result, nil
	}, nil
}
