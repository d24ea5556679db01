package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	warmUpRounds = 20
	// stepsInTurn is how many requests of a growing conversation share one typed prompt.
	stepsInTurn = 8
)

// prompts alternate, so that the level changes on every turn.
var prompts = []string{"commit this", "The scheduler deadlocks under load. Find the root cause of the race and redesign the locking."}

// A dialect holds the formats of an API's requests.
type dialect struct {
	name, provider, path string
	// opening takes the system prompt, prompt its text, and step a call's id and its result.
	opening, prompt, step string
	// answer takes the text of a reply that ends a turn.
	answer string
	events func(id string, tokens int64) []string
}

var dialects = []dialect{{
	name: "messages", provider: "anthropic", path: "/v1/messages",
	opening: `{"model":"claude-opus-5","max_tokens":32000,"stream":true,"output_config":{"effort":"high"},"system":%q,"messages":[`,
	prompt:  `{"role":"user","content":%q}`,
	answer:  `{"role":"assistant","content":[{"type":"text","text":%q}]}`,
	step: `{"role":"assistant","content":[{"type":"text","text":%[1]q},{"type":"tool_use","id":%[1]q,"name":"Read","input":{"file_path":"a.go"}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[2]q}]}`,
	events: func(id string, tokens int64) []string {
		return slices.Concat(
			[]string{
				fmt.Sprintf(`{"type":"message_start","message":{"id":%q,"content":[],"usage":{"input_tokens":9,"cache_read_input_tokens":%d}}}`, id, tokens),
				`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
				fmt.Sprintf(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%q}}`, id),
				`{"type":"content_block_stop","index":0}`,
				fmt.Sprintf(`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":%q,"name":"Read","input":{}}}`, id),
			},
			slices.Repeat([]string{`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":" "}}`}, 17),
			[]string{`{"type":"content_block_stop","index":1}`, `{"type":"message_delta","delta":{},"usage":{"output_tokens":20}}`, `{"type":"message_stop"}`},
		)
	},
}, {
	name: "responses", provider: "openai", path: "/v1/responses",
	opening: `{"model":"gpt-6.1-sol","store":false,"stream":true,"reasoning":{"effort":"high"},"instructions":%q,"input":[`,
	prompt:  `{"type":"message","role":"user","content":[{"type":"input_text","text":%q}]}`,
	answer:  `{"type":"message","id":%[1]q,"role":"assistant","content":[{"type":"output_text","text":%[1]q}]}`,
	step: `{"type":"function_call","call_id":%[1]q,"name":"exec_command","arguments":"{\"cmd\":\"cat a.go\"}"},` +
		`{"type":"function_call_output","call_id":%[1]q,"output":%[2]q}`,
	events: func(id string, tokens int64) []string {
		item := fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":"exec_command","arguments":"{}"}`, id)
		return slices.Concat(
			[]string{`{"type":"response.created","response":{"id":"r"}}`, `{"type":"response.output_item.added","item":` + item + `}`},
			slices.Repeat([]string{`{"type":"response.function_call_arguments.delta","output_index":0,"delta":" "}`}, 21),
			[]string{
				`{"type":"response.output_item.done","item":` + item + `}`,
				fmt.Sprintf(`{"type":"response.completed","response":{"id":"r","output":[%s],`+
					`"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%[2]d},"output_tokens":20}}}`, item, tokens),
			},
		)
	},
}}

type workload struct {
	dialect dialect
	size    int
	growing bool
}

func cases() (all []workload) {
	for _, d := range dialects {
		for _, size := range []int{100_000, 1_000_000, largeSize} {
			all = append(all, workload{d, size, false}, workload{d, size, true})
		}
	}
	return all
}

func (w workload) String() string {
	return fmt.Sprintf("%s %d KB %s", w.dialect.name, w.size/1000, map[bool]string{false: "repeated", true: "growing"}[w.growing])
}

// measure returns each origin's median time to the end of the reply, in milliseconds.
func (w workload) measure(origins ...string) ([]float64, error) {
	count := *rounds
	if w.size >= largeSize {
		count = max(1, count/10)
	}
	transport := &http.Transport{DisableCompression: true}
	defer transport.CloseIdleConnections()
	history, samples := w.history(), make([][]time.Duration, len(origins))
	for round := range warmUpRounds + count {
		body, id := slices.Concat(history, []byte("]}")), fmt.Sprint("reply", round)
		// A new order each round spreads the machine's noise evenly.
		for _, i := range rand.Perm(len(origins)) {
			took, err := send(transport, origins[i]+w.dialect.path, id, body)
			if err != nil {
				return nil, err
			}
			if round >= warmUpRounds {
				samples[i] = append(samples[i], took)
			}
			time.Sleep(*pause)
		}
		switch {
		case w.growing && round%stepsInTurn == 0:
			history = fmt.Appendf(history, ","+w.dialect.answer, id)
			history = fmt.Appendf(history, ","+w.dialect.prompt, prompts[round/stepsInTurn%len(prompts)])
		case w.growing:
			history = fmt.Appendf(history, ","+w.dialect.step, id, "ok")
		}
	}
	medians := make([]float64, len(origins))
	for i, times := range samples {
		slices.Sort(times)
		medians[i] = times[len(times)/2].Seconds() * 1000
	}
	return medians, nil
}

// history returns a conversation of file reads, without the brackets that close it.
func (w workload) history() []byte {
	history := fmt.Appendf(nil, w.dialect.opening, strings.Repeat("Run the tests before you finish. ", 500))
	history = fmt.Appendf(history, w.dialect.prompt, prompts[0])
	source := strings.Repeat("\tif name == \"\" {\n\t\treturn errNoName // The caller has to choose one before it opens the file.\n\t}\n", 60)
	for i := 0; len(history) < w.size; i++ {
		history = fmt.Appendf(history, ","+w.dialect.step, fmt.Sprint("call", i), "Exit code: 0\nOutput:\n"+source)
	}
	return history
}

func send(transport http.RoundTripper, url, id string, body []byte) (time.Duration, error) {
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer dummy"}, replyHeader: {id}}
	started := time.Now()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	took := time.Since(started)
	// A held level can be shorter than the client's.
	if received, _ := strconv.Atoi(response.Header.Get(sizeHeader)); err == nil && (received < len(body)-len("medium") || !bytes.Contains(reply, []byte("output_tokens"))) {
		err = fmt.Errorf("%s lost part of an exchange: %s: %.200s", url, response.Status, reply)
	}
	return took, err
}
