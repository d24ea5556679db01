package cli

import (
	"github.com/spf13/cobra"

	"effort/internal/store"
	"effort/internal/view/report"
)

const logTableRows = 20

func newLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List model requests, with the level that each went out at, and why",
		Long: "List model requests, oldest first. The table shows the latest 20 unless --since or --limit says otherwise.\n" +
			"--json prints every record, one to a line.",
		Example: `  effort log --since 2h
  effort log -c 3f9a12bc --limit 100
  effort log --json | jq 'select(.changed)'`,
		Args: cobra.NoArgs,
	}
	limit := cmd.Flags().IntP("limit", "n", 0, "only the latest `N` requests; 0 for all")
	cmd.Flags().String("since", "", "only requests since `WHEN`: an age such as 2h or 7d, or a date")
	return inspect(cmd, "only the conversation", func(in *inspection, _ []string) (err error) {
		if *limit < 0 {
			return usageErrorf("--limit cannot be negative: use a count, or 0 for all")
		}
		filter := store.Filter{Last: *limit}
		if filter.Since, err = in.since(in.conversations.Now); err != nil {
			return err
		}
		if filter.Conversation, err = in.namedID(); err != nil {
			return err
		}
		if wantsJSON(in.cmd) {
			return report.WriteLogJSON(cmd.Context(), cmd.OutOrStdout(), in.store, filter)
		}
		if !cmd.Flags().Changed("limit") && filter.Since.IsZero() {
			filter.Last = logTableRows
		}
		return report.WriteLog(cmd.Context(), cmd.OutOrStdout(), in.conversations, filter)
	})
}
