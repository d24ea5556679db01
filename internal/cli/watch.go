package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/store"
	"effort/internal/view/report"
)

const watchEvery = 100 * time.Millisecond

func newWatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Show decisions as they happen",
		Long:  "Show the start of each turn and each change of level as it happens, in every routed conversation. Ctrl-C ends it.",
		Args:  cobra.NoArgs,
	}
	all := cmd.Flags().Bool("all", false, "show every request")
	return inspect(cmd, "only the conversation", func(in *inspection, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		id, err := in.namedID()
		if err != nil {
			return err
		}
		watch, err := report.NewWatch(ctx, in.conversations, report.WatchOptions{Conversation: id, All: *all, JSON: wantsJSON(in.cmd)})
		if err != nil {
			return err
		}
		notify(cmd.ErrOrStderr(), "watching for decisions from agents started with `effort run`, or served by `effort serve`; Ctrl-C ends it")
		return keepWatching(ctx, cmd, watch)
	})
}

func keepWatching(ctx context.Context, cmd *cobra.Command, watch *report.Watch) error {
	for last := false; !last; {
		select {
		case <-ctx.Done():
			last = true
		case <-time.After(watchEvery):
		}
		// One last poll shows what came just before the interruption. A lock passes, and loses nothing.
		if err := watch.Poll(context.WithoutCancel(ctx), cmd.OutOrStdout(), time.Now()); err != nil && !errors.Is(err, store.ErrLocked) {
			return err
		}
	}
	return nil
}
