package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/classify/eval"
	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/config"
	"effort/internal/view/report"
)

type evalSet struct {
	config *config.Config
	app.Labels
}

func loadEvalSet(cmd *cobra.Command) (*evalSet, error) {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return nil, err
	}
	labels, err := app.LoadLabels(cmd.Context(), cfg)
	return &evalSet{cfg, labels}, err
}

func newEvalSampleCommand() *cobra.Command {
	var flags auditFlags
	var count int
	cmd := &cobra.Command{
		Use:   "sample [PATH...]",
		Short: "Draw turns that you typed from your transcripts, to label",
		Long: "Draw turns that you typed from the clients' transcripts, or from the given files and folders.\n" +
			"They are added, redacted, to eval.jsonl in effort's data folder. Nothing is sent.",
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error { return sampleTurns(cmd, paths, flags, count) },
	}
	cmd.Flags().IntVarP(&count, "count", "n", 100, "add `N` turns")
	flags.addTo(cmd)
	return withJSON(cmd)
}

func sampleTurns(cmd *cobra.Command, paths []string, flags auditFlags, count int) error {
	const most = 10_000
	if count < 0 || count > most {
		return usageErrorf("--count takes a number from 0 to %d", most)
	}
	filter, err := flags.filter(time.Now())
	if err != nil {
		return err
	}
	set, err := loadEvalSet(cmd)
	if err != nil {
		return err
	}
	files, _, err := findTranscripts(paths, filter.Clients)
	if err != nil {
		return err
	}
	grown, summary, err := set.Cases.Sample(cmd.Context(), eval.Sampling{
		Files: files, Formats: known.Formats(), Count: count, Corrections: set.Corrections,
		Admits: func(r transcript.Request) bool {
			return !r.Time.Before(filter.Since) && filter.Takes(r.Step.Client, r.Step.Dir)
		},
	})
	if err != nil {
		return err
	}
	added := len(grown) - len(set.Cases)
	text := fmt.Sprintf("Found no new typed turn in %d transcripts. Name others with `effort eval sample PATH...`.\n", summary.Files)
	if added > 0 {
		if grown, err = eval.Add(set.Path, grown[len(set.Cases):]); err != nil {
			return err
		}
		text = fmt.Sprintf("Added %d turns from %d transcripts to %s, which now has %d. Next: `effort eval label`.\n",
			added, summary.Files, report.Clean(set.Path), len(grown))
	}
	if len(summary.Problems) > 0 {
		text += fmt.Sprintf("%d files could not be read whole; `effort audit` names them.\n", len(summary.Problems))
	}
	return printReport(cmd, map[string]any{"added": added, "turns": len(grown), "path": set.Path, "read": summary}, text)
}
