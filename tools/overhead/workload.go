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
	// pause keeps one server's background work from slowing the next.
	pause = 2 * time.Millisecond
	// stepsInTurn is how many requests of a growing conversation share one typed prompt.
	stepsInTurn = 8
)

// prompts alternate, so that the level changes on every turn.
var prompts = []string{"commit this", "The scheduler deadlocks under load. Find the root cause of the race and redesign the locking."}

// The parts of a Messages request. Step takes a call's id and its result, and the others a text.
const (
	openingFormat = `{"model":"claude-opus-5","max_tokens":32000,"stream":true,"output_config":{"effort":"high"},"system":%q,"messages":[`
	promptFormat  = `{"role":"user","content":%q}`
	answerFormat  = `{"role":"assistant","content":[{"type":"text","text":%q}]}`
	stepFormat    = `{"role":"assistant","content":[{"type":"text","text":%[1]q},{"type":"tool_use","id":%[1]q,"name":"Read","input":{"file_path":"a.go"}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[2]q}]}`
)

// events returns a reply that calls a tool.
func events(id string, tokens int64) []string {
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
}

// measure returns each origin's median time to the end of the reply, in milliseconds.
func measure(size, rounds int, origins ...string) ([]float64, error) {
	transport := &http.Transport{DisableCompression: true}
	defer transport.CloseIdleConnections()
	history, samples := opening(size), make([][]time.Duration, len(origins))
	for round := range warmUpRounds + rounds {
		body, id := slices.Concat(history, []byte("]}")), fmt.Sprint("reply", round)
		// A new order each round spreads the machine's noise evenly.
		for _, i := range rand.Perm(len(origins)) {
			took, err := send(transport, origins[i]+"/v1/messages", id, body)
			if err != nil {
				return nil, err
			}
			if round >= warmUpRounds {
				samples[i] = append(samples[i], took)
			}
			time.Sleep(pause)
		}
		if round%stepsInTurn == 0 {
			history = fmt.Appendf(history, ","+answerFormat, id)
			history = fmt.Appendf(history, ","+promptFormat, prompts[round/stepsInTurn%len(prompts)])
		} else {
			history = fmt.Appendf(history, ","+stepFormat, id, "ok")
		}
	}
	medians := make([]float64, len(origins))
	for i, times := range samples {
		slices.Sort(times)
		medians[i] = times[len(times)/2].Seconds() * 1000
	}
	return medians, nil
}

// opening returns a conversation of file reads, without the brackets that close it.
func opening(size int) []byte {
	history := fmt.Appendf(nil, openingFormat, strings.Repeat("Run the tests before you finish. ", 500))
	history = fmt.Appendf(history, promptFormat, prompts[0])
	source := strings.Repeat("\tif name == \"\" {\n\t\treturn errNoName // The caller has to choose one before it opens the file.\n\t}\n", 60)
	for i := 0; len(history) < size; i++ {
		history = fmt.Appendf(history, ","+stepFormat, fmt.Sprint("call", i), "Exit code: 0\nOutput:\n"+source)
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
