package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/view/explain"
	"effort/internal/view/report"
)

// followProcess is the word that takes a conversation's own mode away.
const followProcess policy.Mode = "default"

func newModeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mode [enforce|shadow|off]",
		Short: "Show or set whether picks are sent (enforce), only logged (shadow) or not made (off)",
		Long: "Show the mode and where it comes from, or save one as the default. Agents that are running keep theirs.\n" +
			"With --conversation, set the mode of that conversation alone, at once; \"default\" undoes that.",
		Example: `  effort mode enforce              act on the picks from the next run on
  effort mode off -c 3f9a12bc      stop routing one conversation now`,
		ValidArgs: []string{string(policy.Enforce), string(policy.Shadow), string(policy.Off)},
		Args:      cobra.MaximumNArgs(1),
	}
	return inspect(cmd, "only the conversation", func(in *inspection, args []string) (err error) {
		choices := []policy.Mode{policy.Enforce, policy.Shadow, policy.Off}
		act := defaultMode
		if in.isNamed() {
			choices, act = append(choices, followProcess), conversationMode
		}
		var mode policy.Mode
		if len(args) > 0 {
			if args[0] == string(followProcess) && !in.isNamed() {
				return usageErrorf("default gives one conversation its agent's mode back: add -c ID, or use enforce, shadow or off")
			}
			if mode, err = config.Choose(args[0], choices...); err != nil {
				return exitError{exitUsage, err}
			}
		}
		return act(in, mode)
	})
}

// defaultMode saves the mode, unless it is empty, and shows what holds. It works without the store.
func defaultMode(in *inspection, save policy.Mode) (err error) {
	var result struct {
		report.DefaultMode
		Saved  policy.Mode           `json:"saved,omitempty"`
		Active []report.Conversation `json:"active"`
	}
	var text strings.Builder
	if save != "" {
		if err := in.save(config.Mode.Key, string(save)); err != nil {
			return err
		}
		fmt.Fprintf(&text, "Saved %s as the default mode.\n", save)
	}
	result.DefaultMode, result.Saved = report.DefaultModeOf(in.config), save
	if save != "" && result.Mode != save {
		fmt.Fprintf(&text, "%s overrides it here: remove that for the saved mode to count.\n", result.Origin)
	}
	fmt.Fprintf(&text, "Mode: %s.\n", result.DefaultMode)

	current, err := in.meant()
	if err == nil {
		result.Active, err = in.conversations.Active(in.cmd.Context())
	}
	if err != nil {
		notify(in.cmd.ErrOrStderr(), err.Error())
	}
	if save == policy.Enforce {
		text.WriteString(goalNotice(in.config, current))
	}
	if len(result.Active) > 0 {
		fmt.Fprintf(&text, "\nRunning conversations keep their own mode. These were active in the last %.0f minutes:\n%s", report.ActiveWithin.Minutes(), report.List(result.Active))
		fmt.Fprintf(&text, "To change one now: effort mode %s -c %s\n", cmp.Or(save, "MODE"), result.Active[0].Short)
	} else if save != "" {
		text.WriteString("Agents that are already running keep their mode.\n")
	}
	return printReport(in.cmd, result, text.String())
}

// conversationMode sets the named conversation's mode, unless it is empty, and shows what holds.
func conversationMode(in *inspection, mode policy.Mode) error {
	c, err := in.meant()
	if err != nil {
		return err
	}
	if mode != "" {
		own := mode
		if mode == followProcess {
			own = ""
		}
		if err := in.store.UpdateControls(in.cmd.Context(), c.ID, func(controls *policy.Controls) { controls.SetMode(own) }); err != nil {
			return err
		}
		if c, err = in.meant(); err != nil {
			return err
		}
	}
	text := fmt.Sprintf("Conversation %s\n", c)
	switch {
	case c.ModeSet:
		text += fmt.Sprintf("Mode: %s (set for this conversation): %s.\n", c.Mode, report.ModeMeaning(c.Mode))
	case mode == followProcess:
		text += "From its next request it has the mode that its agent was started with.\n"
	default:
		text += fmt.Sprintf("Mode: %s (at its last request): %s.\n", cmp.Or(c.Mode, policy.Off), report.ModeMeaning(c.Mode))
	}
	if mode == policy.Enforce {
		text += goalNotice(in.config, c)
	}
	return printReport(in.cmd, c, text)
}

// goalNotice says what enforce mode may do to the bill.
func goalNotice(cfg *config.Config, c *report.Conversation) string {
	usual := level.Unset
	if c != nil {
		usual = c.Usual
	}
	return report.Clean(explain.Sentence(report.ExplainBill(cfg.Policy(), usual).Text)) + "\n"
}
