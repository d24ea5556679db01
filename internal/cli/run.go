package cli

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"effort/internal/app"
	"effort/internal/client"
	"effort/internal/client/known"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/measure/tally"
	"effort/internal/router/policy"
	"effort/internal/support/shellword"
	"effort/internal/support/spelling"
	"effort/internal/view/explain"
	"effort/internal/view/report"
)

// timeToRead is how long a warning about the bill stays on a terminal before the client takes it over.
const timeToRead = 4 * time.Second

const programFlag = "program"

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] CLIENT [ARGS...]",
		Short: "Start a coding agent with its effort routed",
		Long: "Start " + spelling.Or(known.Names()) + " from PATH with its effort routed, without editing its configuration.\n" +
			"Flags before CLIENT are effort's. Everything after it goes to the client as typed.",
		Example: `  effort run claude                               log the picks, change nothing
  effort run --mode enforce claude --continue     act on them
  effort run --mode enforce --goal save codex     never go above your usual level`,
		ValidArgs:   known.Names(),
		Args:        cobra.ArbitraryArgs,
		RunE:        runClient,
		Annotations: map[string]string{clientFlagsGo: afterItsName},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().String(programFlag, "", "start the client from this `FILE`, not from PATH")
	return cmd
}

func runClient(cmd *cobra.Command, args []string) error {
	cfg, err := loadConfig(cmd, args...)
	if err != nil {
		return err
	}
	// This comes second, because a flag without its value has taken the client's name.
	if len(args) == 0 {
		return usageErrorf("name the client to start: %s", spelling.Or(known.Names()))
	}
	c, err := known.Find(args[0])
	if err != nil {
		return exitError{exitUsage, err}
	}
	path, err := findProgram(c, strings.ToLower(args[0]), cmd.Flag(programFlag).Value.String())
	if err != nil {
		return exitError{exitNotInstalled, err}
	}
	notify(cmd.ErrOrStderr(), misplacedFlags(c.Name, args[1:])...)
	signals, release := launch.CatchSignals()
	defer release()
	a := app.Open(cfg, nil)
	a.Clients = known.Habits()
	// The terminal is the client's, so what a library logs goes to our file too.
	slog.SetDefault(a.Log)
	r := clientRun{cmd: cmd, app: a, signals: signals}
	return r.run(c, path, args[1:])
}

// findProgram returns the program that the user has named, or else the command's in PATH.
func findProgram(c client.Client, command, program string) (string, error) {
	if program == "" {
		return c.LookPath(command)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not installed at %q: name a program that you can run", c.Name, program)
	}
	return path, nil
}

// misplacedFlags notices the commonest of our flags among the client's arguments, which still get them as typed.
func misplacedFlags(client string, args []string) (notices []string) {
	for _, setting := range []config.Info{config.Mode.Info, config.Goal.Info} {
		for _, choice := range setting.Choices() {
			flag := "--" + setting.Flag()
			if i := slices.Index(args, flag); slices.Contains(args, flag+"="+choice) || i >= 0 && i+1 < len(args) && args[i+1] == choice {
				notices = append(notices, fmt.Sprintf("%s %s goes to %s: if it is meant for effort, use `effort run %[1]s %[2]s %[3]s`", flag, choice, client))
			}
		}
	}
	return notices
}

// clientRun is one client from start to exit. It writes to the terminal only before and after.
type clientRun struct {
	cmd     *cobra.Command
	app     *app.App
	signals <-chan os.Signal
	// afterwards holds the notices to repeat once the client has given the screen back.
	afterwards []string
}

func (r *clientRun) run(c client.Client, path string, args []string) error {
	counted := tally.Start(r.app.Router)
	run := &launch.Run{App: r.app, Path: path, Args: args}
	plan, routed := run.Prepare(r.cmd.Context(), c.Name, c.Launch)
	if code := r.announce(plan, routed); code != 0 {
		run.Close()
		return exitError{code, r.app.Close()}
	}

	process := exec.Command(path, plan.Args...)
	process.Env = append(os.Environ(), plan.Env...)
	process.Stdin, process.Stdout, process.Stderr = r.cmd.InOrStdin(), r.cmd.OutOrStdout(), r.cmd.ErrOrStderr()
	code, err := launch.Supervise(process, r.signals)
	run.Close()
	storeErr := r.app.Close()

	if err != nil {
		return exitError{exitCannotStart, err}
	}
	if routed {
		r.afterwards = append(r.afterwards, r.app.Notices()...)
		r.afterwards = append(r.afterwards, summarise(counted.Turns(), config.Mode.Get(r.app.Config()), storeErr))
		r.afterwards = append(r.afterwards, r.resumeNotice(c.Name, plan)...)
	}
	// Nobody may be reading any more, and the exit code has to stay the client's.
	signal.Ignore(syscall.SIGPIPE)
	notify(r.cmd.ErrOrStderr(), r.afterwards...)
	return exitError{code: code}
}

// announce shows what the user should know before the client starts. It returns an exit code if they back out.
func (r *clientRun) announce(plan launch.Plan, routed bool) (code int) {
	notices := plan.Notices
	if err := r.app.Store.Err(); routed && err != nil {
		notices = append(notices, report.StoreNotice(err))
	}
	var bill report.BillNotice
	var billed []string
	if routed {
		notices = append(notices, trialNotices(r.cmd.Context(), r.app.Config(), r.app.Store)...)
	}
	if routed && !plan.ShowsBill {
		var first bool
		if bill, first = billNotice(r.cmd.Context(), r.app.Config(), r.app.Store, plan.Usual); first {
			billed = []string{bill.Text}
		}
	}
	stderr := r.cmd.ErrOrStderr()
	notify(stderr, notices...)
	if !isTerminal(stderr) || !isTerminal(r.cmd.OutOrStdout()) || !isTerminal(r.cmd.InOrStdin()) {
		notify(stderr, billed...)
		if plan.Show != nil {
			plan.Show(slices.Concat(notices, billed))
		}
		return 0
	}

	// A full-screen client wipes the notices. Asking for a key would stall scripts and swallow typed text.
	if r.afterwards = notices; !bill.MayCostMore {
		r.afterwards = slices.Concat(notices, billed)
		return 0
	}
	notify(stderr, billed...)
	notify(stderr, fmt.Sprintf("starting in %s, this once; Ctrl-C cancels", timeToRead))
	select {
	case <-time.After(timeToRead):
		return 0
	case sig := <-r.signals:
		return launch.SignalCode(sig)
	}
}

// resumeNotice corrects a client's own parting advice, which would resume it unrouted.
func (r *clientRun) resumeNotice(client string, plan launch.Plan) []string {
	if plan.Resume == nil {
		return nil
	}
	args := plan.Resume()
	if len(args) == 0 {
		return nil
	}
	words := []string{"effort", "run"}
	r.cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if setting, is := flag.Value.(*settingFlag); is {
			values = setting.given
		}
		for _, value := range values {
			// A login in a URL, such as the store's, stays off the screen.
			if address, err := url.Parse(value); err == nil && address.User != nil {
				value = address.Redacted()
			}
			words = append(words, "--"+flag.Name+"="+value)
		}
	})
	return []string{"to resume routed: " + shellword.Join(slices.Concat(words, []string{client}, args)...)}
}

// summarise returns the one line that ends a run.
func summarise(turns tally.Turns, mode policy.Mode, storeErr error) string {
	noun := "turns"
	if turns.Total == 1 {
		noun = "turn"
	}
	counts := explain.Turns{Raised: turns.Raised, Lowered: turns.Lowered, Held: turns.Held, WantedHigher: turns.WantedHigher, WantedLower: turns.WantedLower}
	line := explain.Join(fmt.Sprintf("%d %s: %s.", turns.Total, noun, counts.Changes()), counts.Missed())
	const switchOn = " To have picks sent, use `effort mode enforce`, or --mode enforce for one run."
	switch {
	case turns.WantedHigher+turns.WantedLower > 0:
		line += switchOn
	case turns.Shadow > 0 || mode == policy.Shadow && turns.Total == 0:
		line += " Shadow mode only logs its picks." + switchOn
	case mode == policy.Off && turns.Raised+turns.Lowered == 0:
		line += " The mode is off." + switchOn
	}
	if storeErr != nil {
		line += fmt.Sprintf(" Some records were not saved: %v", storeErr)
	}
	return line
}
