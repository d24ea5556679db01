package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/headless"
	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

var driver = headless.Driver{
	Reserved: []string{
		"-c", "--continue", "-r", "--resume", "--session-id", "--no-session-persistence", "--output-format", "--input-format",
		"-w", "--worktree", "--bg", "--background", "--cloud",
	},
	PermissionFiles: []string{".claude/settings.json", ".claude/settings.local.json", ".mcp.json"},
	AllowEdits:      "end the command with `-- --permission-mode acceptEdits`",
	Model:           headlessModel,
	Level:           headlessLevel,
	Resume:          []string{"--resume"},
	ResumeHere:      []string{"--resume"},
	Prepare:         prepareHeadless,
	Read:            readEvent,
}

var (
	deniableEdits = []string{"Edit", "Write", "NotebookEdit"}
	// maxRetries is how many refusals in a row we wait for. The client would go on for minutes.
	maxRetries = map[int64]int64{http.StatusUnauthorized: 2, http.StatusForbidden: 2, http.StatusTooManyRequests: 5}
)

func headlessModel(args launch.Args) string {
	return cmp.Or(args.Value("--model"), os.Getenv("ANTHROPIC_MODEL"), savedSetting("model"))
}

func headlessLevel(args launch.Args, model string) level.Level {
	layers := readLayers(args)
	return level.FromWire(strings.ToLower(cmp.Or(layers.getenv("CLAUDE_CODE_EFFORT_LEVEL"), args.Value("--effort"), layers.savedLevel(model))))
}

func prepareHeadless(t *headless.Turn) (launch.Plan, error) {
	// The variable beats --effort, and an env table in the user's or the project's settings beats the variable.
	env := map[string]string{"CLAUDE_CODE_EFFORT_LEVEL": t.Level.String(), config.Mode.Variable(): string(policy.Off)}
	if upstream := config.Upstream.Get(t.Run.App.Config())["anthropic"]; upstream != nil {
		env[baseVariable] = upstream.String()
	}
	settings, err := json.Marshal(map[string]any{"env": env})

	plan := launch.Plan{Args: slices.Concat(
		[]string{"--print", "--output-format=stream-json", "--verbose", "--include-partial-messages", "--settings=" + string(settings)},
		t.Run.Args,
	)}
	plan.Args = plan.Args.With(t.Level.String(), "--effort")
	plan.Args = plan.Args.With(t.Model, "--model")
	plan.Args = plan.Args.With(t.Resume.ID, "--resume")
	if t.ReadOnly {
		plan.Args = append(plan.Args, "--disallowedTools="+strings.Join(deniableEdits, ","))
	}
	for name, value := range env {
		plan.Env = append(plan.Env, name+"="+value)
	}
	if cmp.Or(env[baseVariable], os.Getenv(baseVariable), savedSetting("env", baseVariable)) != "" {
		headers := strings.TrimSpace(os.Getenv("ANTHROPIC_CUSTOM_HEADERS") + "\n" + headless.BypassHeader + ": true")
		plan.Env = append(plan.Env, "ANTHROPIC_CUSTOM_HEADERS="+headers)
	}
	return plan, err
}

func readEvent(t *headless.Turn, event gjson.Result) {
	switch event.Get("type").Str + "/" + event.Get("subtype").Str + event.Get("event.type").Str {
	case "system/init":
		t.Reply.Conversation.ID, t.Reply.Model = event.Get("session_id").Str, event.Get("model").Str
	case "system/api_retry":
		status := event.Get("error_status").Int()
		if limit, refusal := maxRetries[status]; refusal && event.Get("attempt").Int() >= limit {
			t.GiveUp(fmt.Sprintf("HTTP %d, %s", status, event.Get("error").Str))
		}
	case "stream_event/message_start":
		t.Streaming.ID, t.Streaming.Usage = event.Get("event.message.id").Str, eventUsage(event.Get("event.message.usage"))
	case "stream_event/message_delta":
		// Only here is the output counted in full.
		t.Streaming.Usage.Output = int(event.Get("event.usage.output_tokens").Int())
		t.ChargeUsage(t.Streaming.ID, t.Reply.Model, t.Streaming.Usage)
	case "assistant/":
		t.ChargeUsage(event.Get("message.id").Str, event.Get("message.model").Str, eventUsage(event.Get("message.usage")))
	default:
		if event.Get("type").Str == "result" {
			readResult(t, event)
		}
	}
}

func readResult(t *headless.Turn, result gjson.Result) {
	t.Reply.Answer = result.Get("result").Str
	t.RanOut = strings.HasPrefix(result.Get("subtype").Str, "error_max_")
	if t.Failure = ""; result.Get("is_error").Bool() && !t.RanOut {
		t.Failure = strings.Join([]string{result.Get("api_error_status").String(), t.Reply.Answer, result.Get("errors").String()}, " ")
	}
	for _, tool := range result.Get("permission_denials.#.tool_name").Array() {
		t.Reply.EditDenied = t.Reply.EditDenied || slices.Contains(deniableEdits, tool.Str)
	}
	// The client's total has its side requests too, and runs on through a resumed conversation.
	total := result.Get("total_cost_usd").Float()
	t.Reply.Conversation.Billed = total
	t.Reply.Cost = max(t.Reply.Cost, total-t.Resume.Billed)
	t.Reply.Unpriced = t.Reply.Unpriced && total == 0
}

func eventUsage(usage gjson.Result) step.Usage {
	count := func(path string) int { return int(usage.Get(path).Int()) }
	return step.Usage{
		Input:          count("input_tokens"),
		CacheWrite:     count("cache_creation_input_tokens"),
		CacheWriteLong: count("cache_creation.ephemeral_1h_input_tokens"),
		CacheRead:      count("cache_read_input_tokens"),
		Output:         count("output_tokens"),
	}
}
