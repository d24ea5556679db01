package sdk

import (
	"fmt"
	"slices"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"

	"effort/internal/testkit/standin"
)

// runSDKTurns has an SDK run turns, each with a tool call, and restarts the proxy between them.
// send makes one request, with a prompt or else the results, and reports whether the reply calls a tool.
func runSDKTurns(t *testing.T, r *rig, send func(prompt string) bool, prompts []string, want ...string) {
	t.Helper()
	r.Provider.On(hard, standin.Shell("echo one"))
	r.Provider.On(chore, standin.Shell("echo one"))
	for _, prompt := range prompts {
		if !send(prompt) || send("") {
			t.Fatalf("%q did not make one tool call", prompt)
		}
		r.restart()
	}
	all := r.Provider.Requests()
	if !slices.Equal(all.Levels(), want) || len(all.Misses())+len(all.Refused()) > 0 {
		t.Errorf("want %v with no refusal or miss, got:\n%s", want, all)
	}
}

func TestAnthropicSDKCompletesTurnsWithTools(t *testing.T) {
	for _, streams := range []bool{false, true} {
		t.Run(fmt.Sprint("streams=", streams), func(t *testing.T) {
			r := newRig(t, "EFFORT_INBAND=on")
			params := anthropic.MessageNewParams{
				Model: "claude-opus-5-5", MaxTokens: 4000, System: []anthropic.TextBlockParam{{Text: cacheablePrompt}},
				CacheControl: anthropic.NewCacheControlEphemeralParam(), OutputConfig: anthropic.OutputConfigParam{Effort: "high"},
			}
			send := func(prompt string) bool {
				if prompt != "" {
					params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(prompt)))
				}
				client := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithBaseURL(r.server.URL), anthropicoption.WithAPIKey("dummy"))
				message, err := askAnthropic(t, client, params, streams)
				r.must(err)
				params.Messages = append(params.Messages, message.ToParam())
				last := message.Content[len(message.Content)-1]
				if last.Type == "tool_use" {
					params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewToolResultBlock(last.ID, "one", false)))
				}
				return last.Type == "tool_use"
			}
			runSDKTurns(t, r, send, []string{chore, hard, hard}, "low", "low", "high", "high", "high", "high")
		})
	}
}

func askAnthropic(t *testing.T, client anthropic.Client, params anthropic.MessageNewParams, streams bool) (*anthropic.Message, error) {
	if !streams {
		return client.Messages.New(t.Context(), params)
	}
	var message anthropic.Message
	stream := client.Messages.NewStreaming(t.Context(), params)
	defer stream.Close()
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &message, stream.Err()
}

func TestOpenAISDKCompletesChatTurnsWithTools(t *testing.T) {
	for _, streams := range []bool{false, true} {
		t.Run(fmt.Sprint("streams=", streams), func(t *testing.T) {
			r := newRig(t, "EFFORT_VERBOSITY=1")
			params := openai.ChatCompletionNewParams{
				Model: "gpt-5.5", ReasoningEffort: "high", Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(cacheablePrompt)},
				Tools: []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: "bash"})},
			}
			send := func(prompt string) bool {
				if prompt != "" {
					params.Messages = append(params.Messages, openai.UserMessage(prompt))
				}
				client := openai.NewClient(openaioption.WithBaseURL(r.server.URL+"/openai/v1"), openaioption.WithAPIKey("dummy"))
				completion, err := askChat(t, client, params, streams)
				r.must(err)
				message := completion.Choices[0].Message
				params.Messages = append(params.Messages, message.ToParam())
				for _, call := range message.ToolCalls {
					params.Messages = append(params.Messages, openai.ToolMessage("one", call.ID))
				}
				return len(message.ToolCalls) > 0
			}
			runSDKTurns(t, r, send, []string{chore, chore, chore}, slices.Repeat([]string{"medium"}, 6)...)
			if last := r.last(); last.Get("stream_options").Exists() || last.Get("messages.0.content").Str == cacheablePrompt {
				t.Error("stream_options was added, or the system text was not")
			}
		})
	}
}

func askChat(t *testing.T, client openai.Client, params openai.ChatCompletionNewParams, streams bool) (*openai.ChatCompletion, error) {
	if !streams {
		return client.Chat.Completions.New(t.Context(), params)
	}
	var whole openai.ChatCompletionAccumulator
	stream := client.Chat.Completions.NewStreaming(t.Context(), params)
	defer stream.Close()
	for stream.Next() {
		whole.AddChunk(stream.Current())
	}
	return &whole.ChatCompletion, stream.Err()
}
