package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/view/report"
)

func newModelsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "models [NAME]",
		Short: "Show each model's levels and prices, and whether a change of level keeps its cache",
		Long: "Show the levels and prices of the clients' current models, of those that you use or have configured, and of new ones\n" +
			"from an update. With NAME, explain that model. One that is not listed follows the nearest earlier model of its line.",
		Example: "  effort models\n  effort models claude-opus-5-9\n  effort models update",
		Args:    cobra.MaximumNArgs(1),
	}
	all := cmd.Flags().Bool("all", false, "list every model")
	cmd.AddCommand(newModelsUpdateCommand())
	withConfig(cmd, func(in invocation, args []string) error {
		// Loading the config has warned of an update that cannot be read.
		update, _ := config.ReadModelUpdate(in.config.Paths)
		models, now := in.config.Catalog(), time.Now()
		if len(args) == 1 {
			if strings.TrimSpace(args[0]) == "" {
				return usageErrorf("the model's name is empty: give one, or leave it out")
			}
			one := report.ModelsOf(models, update, []string{catalog.Unalias(args[0])}, now)
			return printReport(in.cmd, one, one.Models[0].Text())
		}
		ids := models.IDs()
		if !*all && !wantsJSON(in.cmd) {
			ids = append(slices.DeleteFunc(ids, func(id string) bool { return !isNotable(models, update, id) }), catalog.ClientModels()...)
		}
		s := inspectStore(cmd, in.config)
		defer s.Close()
		used, err := report.ModelsUsed(cmd.Context(), s, now)
		if err != nil {
			notify(cmd.ErrOrStderr(), err.Error()) // The catalog can be shown without the store.
		}
		ids = append(ids, used...)
		slices.Sort(ids)
		list := report.ModelsOf(models, update, slices.Compact(ids), now)
		return printReport(in.cmd, list, list.Text(len(models.IDs())))
	})
	cmd.Flag("json").Usage += ", with every model unless one is named"
	return cmd
}

// isNotable picks the user's own models, and of an update's those that are recent or lead a known line.
func isNotable(models *catalog.Catalog, update catalog.Update, id string) bool {
	entry, _ := models.Entry(id)
	if entry.Source != catalog.Updated {
		return entry.Source == catalog.Configured
	}
	_, hasLine := catalog.Builtin().Entry(id)
	return !update.Models[id].Date.Before(catalog.Date()) || hasLine && !models.Superseded(id)
}
