package cli

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/skills"
	"effort/internal/skills/roster"
	"effort/internal/skills/skilllog"
	"effort/internal/store"
	"effort/internal/view/report"
)

func newSkillsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skills",
		Short: "List Claude Code's skills, try a suggestion, and see whether hints are taken",
		Example: `  effort skills suggest "combine these PDFs"    try a prompt
  effort run --skills inject claude             give the model hints
  effort skills report                          see whether it takes them`,
		Args: cobra.ArbitraryArgs,
		RunE: helpOrUnknown,
	}
	cmd.AddCommand(newSkillsListCommand(), newSkillsSuggestCommand(), newSkillsLogCommand(), newSkillsReportCommand())
	return cmd
}

func addSkillsDir(cmd *cobra.Command) {
	cmd.Flags().String("skills-dir", "", "take the skills from `DIR`/*/SKILL.md alone")
}

func skillRoster(in invocation) (*roster.Roster, error) {
	where := app.SkillsWhere(in.config)
	where.Dir, _ = os.Getwd() // Without one there are no project skills.
	if dir := in.cmd.Flag("skills-dir"); dir.Changed {
		where.Only = dir.Value.String()
		if info, err := os.Stat(where.Only); err != nil || !info.IsDir() {
			return nil, usageErrorf("--skills-dir: %q is not a folder: name the one that holds a folder for each skill", where.Only)
		}
	}
	return new(roster.Loader).Load(where), nil
}

func skillHistory(in invocation) (skilllog.History, error) {
	now := time.Now()
	since, err := in.since(now)
	if err != nil {
		return skilllog.History{}, err
	}
	s := app.OpenStore(in.config, store.Options{Inspect: true})
	defer s.Close()
	return s.SkillHistory(in.cmd.Context(), since, now)
}

func newSkillsListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the skills that can be suggested here, and what was left out and why", Args: cobra.NoArgs}
	addSkillsDir(cmd)
	return withConfig(cmd, func(in invocation, _ []string) error {
		r, err := skillRoster(in)
		if err != nil {
			return err
		}
		return printReport(in.cmd, r, report.RosterText(r))
	})
}

func newSkillsLogCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "Show each prompt's suggestion, or why it had none", Args: cobra.NoArgs}
	cmd.Flags().String("since", "30d", sinceHelp)
	return withConfig(cmd, func(in invocation, _ []string) error {
		history, err := skillHistory(in)
		if err != nil {
			return err
		}
		if !wantsJSON(in.cmd) {
			return printReport(cmd, nil, report.SkillLogText(history.Decisions, history.Now))
		}
		for _, decision := range history.Decisions {
			if err := report.WriteJSON(cmd.OutOrStdout(), decision); err != nil {
				return err
			}
		}
		return nil
	})
}

func newSkillsReportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Show whether hints are taken, and which skills are never used", Args: cobra.NoArgs}
	cmd.Flags().String("since", "30d", sinceHelp)
	addSkillsDir(cmd)
	return withConfig(cmd, func(in invocation, _ []string) error {
		history, err := skillHistory(in)
		if err != nil {
			return err
		}
		r, err := skillRoster(in)
		if err != nil {
			return err
		}
		summary := skills.Summarise(history, r)
		return printReport(in.cmd, summary, report.SkillSummaryText(summary, history.Now))
	})
}
