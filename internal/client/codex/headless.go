package codex

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"effort/internal/client/headless"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/door/proxy"
	"effort/internal/router/level"
	"effort/internal/router/step"
)

var driver = headless.Driver{
	Reserved:        []string{"exec", "resume", "--json", "--ephemeral", "-C", "--cd", "--worktree"},
	PermissionFiles: []string{".codex/config.toml"},
	AllowEdits:      "end the command with `-- --sandbox workspace-write`",
	Model:           headlessModel,
	Level:           headlessLevel,
	Resume:          []string{"resume"},
	ResumeHere:      []string{"--cd", ".", "resume"},
	Prepare:         prepareHeadless,
	Read:            readEvent,
}

func headlessModel(args launch.Args) string {
	line := parseArgs(args)
	saved, _ := readConfig(line) // Codex reports its own unreadable files.
	return cmp.Or(line.model, saved.with(line.overrides)["model"])
}

func headlessLevel(args launch.Args, _ string) level.Level {
	line := parseArgs(args)
	saved, _ := readConfig(line)
	return level.FromWire(saved.with(line.overrides)[effortKey])
}

// prepareHeadless puts the proxy in front of Codex, which tells its usage only at a turn's end, and loses its cache
// when it resumes at another level. Codex stays at the level that it opened with, and the proxy delivers the rung.
func prepareHeadless(t *headless.Turn) (launch.Plan, error) {
	a, users := t.Run.App, t.Run.Args
	users = slices.Concat(users, trustCopy(users, t.Copy))
	told := t.Resume.Opened
	if a.Store.Err() != nil {
		// The proxy makes no change that it cannot store.
		told = t.Level
	}
	t.Run.Args = execArgs(t.Call, users, told)
	a.Router.Store = t.Metered(a.Store)
	upstream := config.Upstream.Get(a.Config())["openai"]
	plan, err := behindProxy(t.Run, func(options *proxy.Options) {
		options.Annotate = func(st *step.Step) {
			st.Client, st.Bypass = "codex", true
			if st.Loop != step.Side && st.ClientLevel != level.Unset {
				st.ClientLevel = t.Level
			}
		}
		if upstream != nil || options.Bases["openai"] != nil {
			options.Transport = bypassing{}
		}
	})
	if err != nil && upstream == nil {
		// The provider is out of the proxy's reach.
		t.Reply.Unpriced = true
		return launch.Plan{Args: execArgs(t.Call, users, t.Level)}, nil
	}
	return plan, err
}

// trustCopy gives a copy the trust that the user gave the project, without which Codex skips the project's rules.
func trustCopy(args launch.Args, copied string) []string {
	line := parseArgs(args)
	saved, _ := readConfig(line)
	if copied == "" || trustedFolders(saved, line.dir) == nil {
		return nil
	}
	return []string{"-c", fmt.Sprintf(`projects={%q={trust_level="trusted"}}`, copied)}
}

func execArgs(call headless.Call, users []string, at level.Level) []string {
	args := slices.Concat(launch.Args{"exec", "--json"}, users).With(call.Model, "--model", "-m")
	if call.ReadOnly {
		_, args = args.Take("--sandbox", "-s")
		args = append(args, "-c", "sandbox_mode=read-only")
	}
	args = append(args, "-c", "model_reasoning_effort="+at.String())
	if call.Resume.ID != "" {
		args = append(args, "resume", call.Resume.ID)
	}
	return append(args, "-")
}

func readEvent(t *headless.Turn, event gjson.Result) {
	switch event.Get("type").Str {
	case "thread.started":
		t.Reply.Conversation.ID = event.Get("thread_id").Str
	case "item.completed":
		if event.Get("item.type").Str == "agent_message" {
			t.Reply.Answer = event.Get("item.text").Str
		}
	case "turn.failed":
		t.Failure = event.Get("error.message").Str
	}
}

// bypassing is the transport to a base URL of the user's own, which may be another router.
type bypassing struct{}

func (bypassing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(headless.BypassHeader, "true")
	return http.DefaultTransport.RoundTrip(r)
}
