package headless

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"effort/internal/client/launch"
	"effort/internal/config"
	"effort/internal/router/policy"
	"effort/internal/router/step"
)

func init() {
	drivers["claude"] = driver{
		reserved: []string{
			"-c", "--continue", "-r", "--resume", "--session-id", "--no-session-persistence", "--output-format", "--input-format",
			"-w", "--worktree", "--bg", "--background", "--cloud",
		},
		allowEdits: "end the command with `-- --permission-mode acceptEdits`",
		model:      claudeModel,
		prepare:    prepareClaude,
		read:       readClaude,
	}
}

// bypassHeader keeps an `effort serve` on the way to the provider from routing a request.
const bypassHeader = "X-Effort-Bypass"

var (
	claudeEditTools = []string{"Edit", "Write", "NotebookEdit"}
	// claudeRetries is how many refusals in a row we wait for. The client would go on for minutes.
	claudeRetries = map[int64]int64{http.StatusUnauthorized: 2, http.StatusForbidden: 2, http.StatusTooManyRequests: 5}
)

func claudeModel(args []string) string {
	model, _ := takeFlag(args, "--model")
	return cmp.Or(model, os.Getenv("ANTHROPIC_MODEL"), launch.ClaudeSetting("model"))
}

func prepareClaude(t *turn) (launch.Plan, error) {
	// The variable beats --effort, and an env table in the user's or the project's settings beats the variable.
	env := map[string]string{"CLAUDE_CODE_EFFORT_LEVEL": t.Level.String(), config.Mode.Variable(): string(policy.Off)}
	if upstream := config.Upstream.Get(t.run.App.Config())["anthropic"]; upstream != nil {
		env["ANTHROPIC_BASE_URL"] = upstream.String()
	}
	settings, err := json.Marshal(map[string]any{"env": env})

	plan := launch.Plan{Args: slices.Concat(
		[]string{"--print", "--output-format=stream-json", "--verbose", "--include-partial-messages", "--settings=" + string(settings)},
		t.run.Args,
	)}
	plan.Args = withFlag(plan.Args, t.Level.String(), "--effort")
	plan.Args = withFlag(plan.Args, t.Model, "--model")
	plan.Args = withFlag(plan.Args, t.Resume.ID, "--resume")
	if t.ReadOnly {
		plan.Args = append(plan.Args, "--disallowedTools="+strings.Join(claudeEditTools, ","))
	}
	for name, value := range env {
		plan.Env = append(plan.Env, name+"="+value)
	}
	if cmp.Or(env["ANTHROPIC_BASE_URL"], os.Getenv("ANTHROPIC_BASE_URL"), launch.ClaudeSetting("env.ANTHROPIC_BASE_URL")) != "" {
		headers := strings.TrimSpace(os.Getenv("ANTHROPIC_CUSTOM_HEADERS") + "\n" + bypassHeader + ": true")
		plan.Env = append(plan.Env, "ANTHROPIC_CUSTOM_HEADERS="+headers)
	}
	return plan, err
}

func readClaude(t *turn, event gjson.Result) {
	switch event.Get("type").Str + "/" + event.Get("subtype").Str + event.Get("event.type").Str {
	case "system/init":
		t.reply.Conversation.ID, t.reply.Model = event.Get("session_id").Str, event.Get("model").Str
	case "system/api_retry":
		status := event.Get("error_status").Int()
		if limit, refusal := claudeRetries[status]; refusal && event.Get("attempt").Int() >= limit {
			t.failure = fmt.Sprintf("HTTP %d, %s", status, event.Get("error").Str)
			t.stop(errRefused)
		}
	case "stream_event/message_start":
		t.streaming.id, t.streaming.usage = event.Get("event.message.id").Str, claudeUsage(event.Get("event.message.usage"))
	case "stream_event/message_delta":
		// Only here is the output counted in full.
		t.streaming.usage.Output = int(event.Get("event.usage.output_tokens").Int())
		t.chargeUsage(t.streaming.id, t.reply.Model, t.streaming.usage)
	case "assistant/":
		t.chargeUsage(event.Get("message.id").Str, event.Get("message.model").Str, claudeUsage(event.Get("message.usage")))
	default:
		if event.Get("type").Str == "result" {
			readClaudeResult(t, event)
		}
	}
}

func readClaudeResult(t *turn, result gjson.Result) {
	t.reply.Answer = result.Get("result").Str
	t.ranOut = strings.HasPrefix(result.Get("subtype").Str, "error_max_")
	if t.failure = ""; result.Get("is_error").Bool() && !t.ranOut {
		t.failure = strings.Join([]string{result.Get("api_error_status").String(), t.reply.Answer, result.Get("errors").String()}, " ")
	}
	for _, tool := range result.Get("permission_denials.#.tool_name").Array() {
		t.reply.EditDenied = t.reply.EditDenied || slices.Contains(claudeEditTools, tool.Str)
	}
	// The client's total has its side requests too, and runs on through a resumed conversation.
	total := result.Get("total_cost_usd").Float()
	t.reply.Conversation.billed = total
	t.reply.Cost = max(t.reply.Cost, total-t.Resume.billed)
	t.reply.Unpriced = t.reply.Unpriced && total == 0
}

func claudeUsage(usage gjson.Result) step.Usage {
	count := func(path string) int { return int(usage.Get(path).Int()) }
	return step.Usage{
		Input:          count("input_tokens"),
		CacheWrite:     count("cache_creation_input_tokens"),
		CacheWriteLong: count("cache_creation.ephemeral_1h_input_tokens"),
		CacheRead:      count("cache_read_input_tokens"),
		Output:         count("output_tokens"),
	}
}
