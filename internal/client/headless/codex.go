package headless

import (
	"context"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/door/proxy"
	"effort/internal/router"
	"effort/internal/router/level"
	"effort/internal/router/record"
	"effort/internal/router/step"
)

func init() {
	drivers["codex"] = driver{
		reserved:   []string{"exec", "resume", "--json", "--ephemeral", "-C", "--cd", "--worktree"},
		allowEdits: "end the command with `-- --sandbox workspace-write`",
		model:      codexModel,
		prepare:    prepareCodex,
		read:       readCodex,
	}
}

func codexModel(args []string) string {
	if model, _ := takeFlag(args, "--model", "-m"); model != "" {
		return model
	}
	return launch.CodexSetting(args, "model")
}

// prepareCodex puts the proxy in front of Codex, which tells its usage only at a turn's end, and loses its cache
// when it resumes at another level. Codex stays at the level that it opened with, and the proxy delivers the rung.
func prepareCodex(t *turn) (launch.Plan, error) {
	a, users := t.run.App, t.run.Args
	told := t.Resume.opened
	if a.Store.Err() != nil {
		// The proxy makes no change that it cannot store.
		told = t.Level
	}
	t.run.Args = codexArgs(t.Call, users, told)
	a.Router.Store = meter{a.Store, t}
	upstream := config.Upstream.Get(a.Config())["openai"]
	plan, err := launch.CodexBehindProxy(t.run, func(options *proxy.Options) {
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
		t.reply.Unpriced = true
		return launch.Plan{Args: codexArgs(t.Call, users, t.Level)}, nil
	}
	return plan, err
}

func codexArgs(call Call, users []string, at level.Level) []string {
	args := withFlag(slices.Concat([]string{"exec", "--json"}, users), call.Model, "--model", "-m")
	if call.ReadOnly {
		_, args = takeFlag(args, "--sandbox", "-s")
		args = append(args, "-c", "sandbox_mode=read-only")
	}
	args = append(args, "-c", "model_reasoning_effort="+at.String())
	if call.Resume.ID != "" {
		args = append(args, "resume", call.Resume.ID)
	}
	return append(args, "-")
}

func readCodex(t *turn, event gjson.Result) {
	switch event.Get("type").Str {
	case "thread.started":
		t.reply.Conversation.ID = event.Get("thread_id").Str
	case "item.completed":
		if event.Get("item.type").Str == "agent_message" {
			t.reply.Answer = event.Get("item.text").Str
		}
	case "turn.failed":
		t.failure = event.Get("error.message").Str
	}
}

// meter is a router.Store that charges a turn for the records on their way to another.
type meter struct {
	router.Store
	turn *turn
}

func (m meter) SaveRecord(ctx context.Context, rec record.Record) {
	m.Store.SaveRecord(ctx, rec)
	t := m.turn
	t.mu.Lock()
	defer t.mu.Unlock()
	if rec.Loop == step.Main {
		t.reply.Model, t.reply.Level = rec.Model, rec.Sent.Or(t.Level)
	}
	t.chargeUsage(rec.ID, rec.Model, rec.Usage)
}

// bypassing is the transport to a base URL of the user's own, which may be another router.
type bypassing struct{}

func (bypassing) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(bypassHeader, "true")
	return http.DefaultTransport.RoundTrip(r)
}
