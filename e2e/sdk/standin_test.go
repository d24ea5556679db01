package sdk

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"effort/internal/testkit/standin"
)

func TestTheAnthropicSDKReadsTheStandInsStreamAndSendsItBack(t *testing.T) {
	s := standin.New(t)
	s.On("list", standin.Shell("ls"))
	client := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithBaseURL(s.URL), anthropicoption.WithAPIKey("dummy"))
	params := anthropic.MessageNewParams{
		Model: "claude-opus-5-5", MaxTokens: 1000, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("list"))},
	}
	message, err := askAnthropic(t, client, params, true)
	if err != nil {
		t.Fatal(err)
	}
	result := anthropic.NewUserMessage(anthropic.NewToolResultBlock(message.Content[1].ID, "a.txt", false))
	params.Messages = append(params.Messages, message.ToParam(), result)
	if _, err := askAnthropic(t, client, params, false); err != nil {
		t.Fatal(err)
	}

	first, second := s.Requests()[0], s.Requests()[1]
	if got := int(message.Usage.OutputTokens); got != first.Usage.Output {
		t.Errorf("the SDK read %d output tokens, want %d", got, first.Usage.Output)
	}
	if second.ToolOutput != "a.txt" || second.Parent != first {
		t.Errorf("the second request does not answer the first one's call:\n%s", s.Requests())
	}
}

func TestTheOpenAISDKReadsTheStandInsStream(t *testing.T) {
	s := standin.New(t)
	s.On("greet", standin.Say("Hello."))
	client := openai.NewClient(openaioption.WithBaseURL(s.URL+"/v1"), openaioption.WithAPIKey("dummy"))
	stream := client.Responses.NewStreaming(t.Context(), responses.ResponseNewParams{
		Model: "gpt-6.1-sol", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("greet")},
	})
	var last responses.Response
	for stream.Next() {
		last = stream.Current().Response
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}
	if want := s.Requests()[0].Usage.Prompt(); last.OutputText() != "Hello." || int(last.Usage.InputTokens) != want {
		t.Errorf("the SDK read %q and %d input tokens, want Hello. and %d", last.OutputText(), last.Usage.InputTokens, want)
	}
}
