package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"effort/internal/classify/embedded"
	"effort/internal/client"
	"effort/internal/client/known"
	"effort/internal/client/transcript"
	"effort/internal/config"
	"effort/internal/measure/advice"
	"effort/internal/measure/audit"
	"effort/internal/router"
	"effort/internal/setup"
	"effort/internal/support/shellword"
	"effort/internal/support/spelling"
	"effort/internal/view/report"
)

// auditFlags choose the logs to read.
type auditFlags struct {
	since, project string
	clients        []string
	allTurns       bool
}

// turnBudget keeps judging within 12 s of one core, at up to 45 ms a turn.
const turnBudget = 260

func newAuditCommand() *cobra.Command {
	var flags auditFlags
	titles := auditedTitles()
	last := len(titles) - 1
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Find what would lower your bill most, from your past conversations",
		Long: "Read the transcripts of " + strings.Join(titles[:last], ", ") + " and " + titles[last] + ", or the given files and folders,\n" +
			"and replay them to estimate what each change would save. Nothing is changed, stored or sent.",
		Example: `  effort audit
  effort audit --details
  effort audit --since 30d --client codex --project .
  effort audit old-logs/ session.jsonl.xz --json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error { return runAudit(cmd, paths, flags) },
	}
	flags.addTo(cmd)
	cmd.Flags().Bool("details", false, "also show where the money went: by project, model, subagent and lost cache")
	addAllTurns(cmd, &flags)
	return withJSON(cmd)
}

func addAllTurns(cmd *cobra.Command, flags *auditFlags) {
	cmd.Flags().BoolVar(&flags.allTurns, "all-turns", false, fmt.Sprintf("judge every turn, in place of a sample of at most %d", turnBudget))
}

// audited lists the clients in the audit's order: first those that solve can drive too.
func audited() []client.Client {
	all := append(drivable(), slices.DeleteFunc(slices.Clone(known.Clients), func(c client.Client) bool { return c.Headless != nil })...)
	return slices.DeleteFunc(all, func(c client.Client) bool { return c.Transcripts.Locations == nil })
}

func auditedTitles() (titles []string) {
	for _, c := range audited() {
		titles = append(titles, c.Title)
	}
	return titles
}

func namesOf(clients []client.Client) (names []string) {
	for _, c := range clients {
		names = append(names, c.Name)
	}
	return names
}

func (f *auditFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.since, "since", "", "only requests since `WHEN`: an age such as 2h or 30d, or a date")
	cmd.Flags().StringVar(&f.project, "project", "", "only work in a folder whose path holds `TEXT`; . is the current one")
	cmd.Flags().StringSliceVar(&f.clients, "client", nil, "only the client with this `NAME`: "+strings.Join(namesOf(audited()), ", "))
}

func runAudit(cmd *cobra.Command, paths []string, flags auditFlags) error {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	in, searched, err := flags.input(invocation{cmd, cfg}, paths)
	if err != nil {
		return err
	}
	result, err := auditWithProgress(cmd, in)
	if err != nil {
		return err
	}
	details, _ := cmd.Flags().GetBool("details")
	return printReport(cmd, result, report.AuditText(result, report.AuditView{Searched: searched, Clients: auditedTitles(), Now: time.Now(), Details: details}))
}

// input takes the given paths, or else the clients' own folders. It also returns where it looked.
func (f auditFlags) input(in invocation, paths []string) (input audit.Input, searched []string, err error) {
	filter, err := f.filter(time.Now())
	if err != nil {
		return input, nil, err
	}
	files, searched, err := findTranscripts(paths, filter.Clients)
	if err != nil {
		return input, nil, err
	}
	cfg := in.config
	retune(in.cmd, cfg)
	classifier, err := embedded.Open(cfg.Paths.Data)
	if err != nil {
		notify(in.cmd.ErrOrStderr(), "using the shipped classifier: "+err.Error())
	}
	input = audit.Input{
		Files: files, Formats: known.Formats(), Filter: filter, TurnBudget: turnBudget, StartAtLevel: map[string]string{},
		Settable: namesOf(drivable()), Setup: shellword.Join(append([]string{"effort", "setup"}, f.arguments(paths)...)...),
		Applied:  func(action advice.Action) bool { return setup.Applied(cfg.Paths, known.Clients, action) },
		Settings: router.Settings{Policy: cfg.Policy(), ShiftBudget: config.ShiftBudget.Get(cfg), Catalog: cfg.Catalog(), Classifier: classifier},
	}
	if f.allTurns {
		input.TurnBudget = 0
	}
	for _, c := range known.Clients {
		input.StartAtLevel[c.Name] = c.StartAtLevel
	}
	return input, searched, nil
}

// arguments returns those that choose the same logs again.
func (f auditFlags) arguments(paths []string) (words []string) {
	for _, path := range paths {
		if strings.HasPrefix(path, "-") {
			path = "./" + path
		}
		words = append(words, path)
	}
	for _, flag := range [][]string{{"--since", f.since}, {"--project", f.project}, {"--client", strings.Join(f.clients, ",")}} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	if f.allTurns {
		words = append(words, "--all-turns")
	}
	return words
}

func auditWithProgress(cmd *cobra.Command, in audit.Input) (audit.Audit, error) {
	// A replay keeps little alive and makes garbage fast, so collecting less often saves seconds.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(112 << 20))
	bar := startReadingBar(cmd.ErrOrStderr(), in.Files)
	defer bar.stop()
	in.Progress = &bar.Progress
	return audit.Run(cmd.Context(), in)
}

func (f auditFlags) filter(now time.Time) (filter audit.Filter, err error) {
	if filter.Since, err = report.ParseSince(f.since, now); err != nil {
		return filter, usageErrorf("--since: %w", err)
	}
	for _, typed := range f.clients {
		name := strings.ToLower(strings.TrimSpace(typed))
		if !slices.Contains(namesOf(audited()), name) {
			return filter, usageErrorf("unknown client %q: %s", typed, spelling.Instead(name, namesOf(audited())))
		}
		filter.Clients = append(filter.Clients, name)
	}
	filter.Project = strings.TrimSpace(f.project)
	if first, _, _ := strings.Cut(filepath.ToSlash(filter.Project), "/"); first == "." || first == ".." || filepath.IsAbs(filter.Project) {
		// A whole path stands for that folder, and not for a neighbour whose name begins the same.
		filter.Project, err = filepath.Abs(filter.Project)
		filter.Project = strings.TrimSuffix(filepath.ToSlash(filter.Project), "/") + "/"
	}
	return filter, err
}

// findTranscripts lists the files under the given paths, or else in the clients' own folders.
func findTranscripts(paths, clients []string) (files []transcript.File, searched []string, err error) {
	searched = paths
	if len(paths) == 0 {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, nil, fmt.Errorf("cannot find the transcripts (%w): name them with `effort audit PATH...`", err)
		}
		for _, c := range audited() {
			if len(clients) == 0 || slices.Contains(clients, c.Name) {
				searched = append(searched, c.Transcripts.Locations(transcript.Env{Home: home, Getenv: os.Getenv})...)
			}
		}
		paths = transcript.Existing(searched)
	}
	files, err = transcript.List(paths...)
	if missing, is := errors.AsType[*fs.PathError](err); is {
		err = usageErrorf("there is no file or folder %q: check the path, or give none to search the clients' own folders", missing.Path)
	}
	return files, searched, err
}
