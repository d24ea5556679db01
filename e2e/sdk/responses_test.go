package sdk

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"effort/internal/testkit/standin"
)

func TestTheOpenAISDKRunsToolsOverPreviousResponseID(t *testing.T) {
	for _, streams := range []bool{false, true} {
		r := newRig(t)
		r.Provider.On(hard, standin.Tool("look", map[string]any{}), standin.Say("Seen."))
		params := responses.ResponseNewParams{Model: "gpt-6.1-sol", Reasoning: shared.ReasoningParam{Effort: "high"}, Instructions: openai.String(cacheablePrompt)}
		send := func(input responses.ResponseNewParamsInputUnion) (response *responses.Response) {
			// Every request meets a new process.
			r.restart()
			service := responses.NewResponseService(option.WithBaseURL(r.server.URL+"/v1/"), option.WithAPIKey("sk-dummy"))
			var err error
			if params.Input = input; streams {
				stream := service.NewStreaming(t.Context(), params)
				for stream.Next() {
					response = new(stream.Current().Response)
				}
				err = stream.Err()
			} else {
				response, err = service.New(t.Context(), params)
			}
			r.must(err)
			params.PreviousResponseID = openai.String(response.ID)
			return response
		}
		send(responses.ResponseNewParamsInputUnion{OfString: openai.String(chore)})
		call := send(responses.ResponseNewParamsInputUnion{OfString: openai.String(hard)}).Output[1]
		var output responses.ResponseInputParam
		r.must(json.Unmarshal(fmt.Appendf(nil, `[{"type":"function_call_output","call_id":%q,"output":"fine"}]`, call.CallID), &output))
		said := send(responses.ResponseNewParamsInputUnion{OfInputItemList: output}).OutputText()

		r.server.Stop()
		log := r.Log()
		all := r.Provider.Requests()
		if said != "Seen." || !slices.Equal(all.Levels(), []string{"low", "high", "high"}) || len(all.Misses()) > 0 || gjson.Get(log[len(log)-1].JSON, "turn").Int() != 2 {
			t.Errorf("got %q after\n%s", said, all)
		}
	}
}
