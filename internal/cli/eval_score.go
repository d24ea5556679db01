package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"effort/internal/app"
	"effort/internal/classify/embedded"
	"effort/internal/classify/eval"
	"effort/internal/config"
	"effort/internal/support/atomicfile"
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
			classifier := app.NewClassifier(set.config)
			scores := eval.Score(cmd.Context(), classifier, set.labelled(), config.Threshold.Get(set.config))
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
	path := embedded.TunedPath(set.config.Paths.Data)
	if reset {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return printReport(cmd, eval.Tuning{}, "Agents that start from now on use the shipped classifier.\n")
	}
	tuned, tuning, err := eval.Tune(embedded.New().Model(), set.labelled())
	if err != nil {
		return fmt.Errorf("%w: add some with `effort eval sample` and `effort eval label`", err)
	}
	verdict := "That is not clearly better, so nothing has changed.\n"
	if tuning.Better {
		if err := atomicfile.Write(path, tuned); err != nil {
			return err
		}
		verdict = fmt.Sprintf("Kept in %s, for agents that start from now on. Undo it with `effort eval tune --reset`.\n", report.Clean(path))
	}
	return printReport(cmd, tuning, tuning.Text()+verdict)
}
