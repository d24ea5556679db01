package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/skills"
	"effort/internal/skills/roster"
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
		RunE: helpOrUnknownVerb,
	}
	cmd.AddCommand(newSkillsListCommand(), newSkillsSuggestCommand(), newSkillsLogCommand(), newSkillsReportCommand())
	return cmd
}

// skillsVerb is what the skills verbs share.
type skillsVerb struct {
	inspection
	dir, since string
}

func newSkillsVerb(cmd *cobra.Command, run func(v *skillsVerb, args []string) error) *skillsVerb {
	v := &skillsVerb{inspection: inspection{cmd: cmd}}
	cmd.Flags().BoolVar(&v.asJSON, "json", false, "print JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if v.config, err = loadConfig(cmd); err != nil {
			return err
		}
		return run(v, args)
	}
	return v
}

func (v *skillsVerb) withDir() *skillsVerb {
	v.cmd.Flags().StringVar(&v.dir, "skills-dir", "", "take the skills from `DIR`/*/SKILL.md alone")
	return v
}

func (v *skillsVerb) withSince() *skillsVerb {
	v.cmd.Flags().StringVar(&v.since, "since", "30d", "count from `WHEN`: an age such as 2h or 30d, or a date")
	return v
}

func (v *skillsVerb) roster() (*roster.Roster, error) {
	where := app.SkillsWhere(v.config)
	where.Dir, _ = os.Getwd() // Without one there are no project skills.
	if v.cmd.Flags().Changed("skills-dir") {
		if info, err := os.Stat(v.dir); err != nil || !info.IsDir() {
			return nil, usageErrorf("--skills-dir: %q is not a folder: name the one that holds a folder for each skill", v.dir)
		}
		where.Only = v.dir
	}
	return new(roster.Loader).Load(where), nil
}

func (v *skillsVerb) history() (skills.History, error) {
	now := time.Now()
	since, err := report.ParseSince(v.since, now)
	if err != nil {
		return skills.History{}, usageErrorf("--since: %w", err)
	}
	s := app.OpenStore(v.config, store.Options{Inspect: true})
	defer s.Close()
	return s.SkillHistory(v.cmd.Context(), since, now)
}

func newSkillsListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the skills that can be suggested here, and what was left out and why", Args: cobra.NoArgs}
	return newSkillsVerb(cmd, func(v *skillsVerb, _ []string) error {
		r, err := v.roster()
		if err != nil {
			return err
		}
		return v.print(r, report.RosterText(r))
	}).withDir().cmd
}

func newSkillsLogCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "log", Short: "Show each prompt's suggestion, or why it had none", Args: cobra.NoArgs}
	return newSkillsVerb(cmd, func(v *skillsVerb, _ []string) error {
		history, err := v.history()
		if err != nil {
			return err
		}
		if !v.asJSON {
			_, err := fmt.Fprint(cmd.OutOrStdout(), report.SkillLogText(history.Decisions, history.Now))
			return err
		}
		for _, decision := range history.Decisions {
			if err := report.WriteJSON(cmd.OutOrStdout(), decision); err != nil {
				return err
			}
		}
		return nil
	}).withSince().cmd
}

func newSkillsReportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Show whether hints are taken, and which skills are never used", Args: cobra.NoArgs}
	return newSkillsVerb(cmd, func(v *skillsVerb, _ []string) error {
		history, err := v.history()
		if err != nil {
			return err
		}
		if history.Roster, err = v.roster(); err != nil {
			return err
		}
		summary := skills.Summarise(history)
		return v.print(summary, report.SkillSummaryText(summary, history.Now))
	}).withSince().withDir().cmd
}
