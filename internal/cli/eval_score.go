package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/classify/embedded"
	"effort/internal/classify/eval"
	"effort/internal/config"
	"effort/internal/view/report"
)

func newEvalScoreCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "score",
		Short: "Score a classifier on your labelled turns",
		Long: "Score a classifier on your labelled turns: by context, by threshold, and against always picking one level.\n" +
			"With a classifier service, each turn is sent to it.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			set, err := loadEvalSet(cmd)
			if err != nil {
				return err
			}
			retune(cmd, set.config)
			classifier := app.NewClassifier(set.config)
			scores := eval.Score(cmd.Context(), classifier, set.Labelled(), config.Threshold.Get(set.config))
			if local, is := classifier.(*embedded.Classifier); is && local.Model().Version() != embedded.New().Model().Version() {
				notify(cmd.ErrOrStderr(), "the classifier was tuned on your labels, so these scores flatter it; `effort eval tune` scores labels held back")
			}
			return printReport(cmd, scores, scores.Text())
		},
	})
}

func newEvalTuneCommand() *cobra.Command {
	var reset bool
	cmd := &cobra.Command{
		Use:   "tune",
		Short: "Adapt the embedded classifier to your labels, if that helps",
		Long:  "Adapt the embedded classifier to your labels. The result is kept only if it does better on labels held back.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return tuneClassifier(cmd, reset) },
	}
	cmd.Flags().BoolVar(&reset, "reset", false, "go back to the shipped classifier")
	return withJSON(cmd)
}

func tuneClassifier(cmd *cobra.Command, reset bool) error {
	set, err := loadEvalSet(cmd)
	if err != nil {
		return err
	}
	if reset {
		if err := app.ResetTuning(set.config); err != nil {
			return err
		}
		return printReport(cmd, eval.Tuning{}, "Agents that start from now on use the shipped classifier.\n")
	}
	tuning, err := app.Tune(set.config, set.Labels)
	if err != nil {
		return err
	}
	verdict := "That is not clearly better, so nothing has changed.\n"
	if tuning.Better {
		verdict = fmt.Sprintf("Kept in %s, for agents that start from now on. Undo it with `effort eval tune --reset`.\n",
			report.Clean(embedded.TunedPath(set.config.Paths.Data)))
	}
	return printReport(cmd, tuning, tuning.Text()+verdict)
}

// retune is for a command that judges prompts and then exits, and so cannot leave it to the background.
func retune(cmd *cobra.Command, cfg *config.Config) {
	if !app.RetuneDue(cfg) {
		return
	}
	notify(cmd.ErrOrStderr(), "this release has a new classifier, so it is being tuned on your labels, once")
	if err := app.Retune(cmd.Context(), cfg); err != nil {
		notify(cmd.ErrOrStderr(), fmt.Sprintf("the shipped classifier is used for now: %v", err))
	}
}
