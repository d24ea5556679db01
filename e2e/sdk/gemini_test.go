package sdk

import (
	"slices"
	"testing"

	"google.golang.org/genai"

	"effort/internal/testkit/standin"
)

func TestGeminiSDKCompletesATurnWithToolCallsAndKeepsItsLevelOverARestart(t *testing.T) {
	r := newRig(t)
	r.Provider.On(chore, standin.Tool("look", map[string]any{"at": "a.go"}), standin.Say("Looked."))
	connect := func(history []*genai.Content) *genai.Chat {
		client, err := genai.NewClient(t.Context(), &genai.ClientConfig{
			APIKey: "dummy", Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: r.server.URL},
		})
		r.must(err)
		chat, err := client.Chats.Create(t.Context(), "gemini-3.8-flash", &genai.GenerateContentConfig{
			SystemInstruction: genai.NewContentFromText(cacheablePrompt, genai.RoleUser),
			ThinkingConfig:    &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevelHigh},
			Tools:             []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: "look"}}}},
		}, history)
		r.must(err)
		return chat
	}

	chat := connect(nil)
	var calls []*genai.FunctionCall
	for chunk, err := range chat.SendMessageStream(t.Context(), genai.Part{Text: chore}) {
		r.must(err)
		calls = append(calls, chunk.FunctionCalls()...)
	}
	if len(calls) != 1 {
		t.Fatalf("the SDK saw the calls %v", calls)
	}
	r.restart()
	result := &genai.FunctionResponse{ID: calls[0].ID, Name: "look", Response: map[string]any{"output": "package a"}}
	answer, err := connect(chat.History(false)).SendMessage(t.Context(), genai.Part{FunctionResponse: result})
	r.must(err)

	if requests := r.Provider.Requests(); answer.Text() != "Looked." || !slices.Equal(requests.Levels(), []string{"medium", "medium"}) || r.last().Cache != standin.Hit {
		t.Errorf("the answer was %q, after:\n%s", answer.Text(), requests)
	}
}
