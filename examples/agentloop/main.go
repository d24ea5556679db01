// Agentloop is a small agent that asks the decision API how hard each model call should think.
// Its one tool reads files under the working directory.
//
//	effort serve --mode enforce &
//	ANTHROPIC_API_KEY=... go run ./examples/agentloop "what does go.mod require?"
package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

const maxSteps = 20

var (
	effortURL = flag.String("effort", "http://127.0.0.1:8419", "the address of `effort serve`")
	model     = flag.String("model", "claude-opus-5", "the model to call")
	usual     = flag.String("level", "high", "the level to use without the router")

	// A decision waits at most 13 seconds for a classifier service.
	effortClient = &http.Client{Timeout: 15 * time.Second}
)

type object = map[string]any

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("give a prompt, such as: agentloop \"what does go.mod require?\"")
	}
	if err := run(strings.Join(flag.Args(), " ")); err != nil {
		log.Fatal(err)
	}
}

func run(prompt string) error {
	project, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer project.Close()
	conversation, level := rand.Text(), *usual
	messages := []object{{"role": "user", "content": prompt}}
	step := object{"kind": "prompt", "text": prompt}
	for range maxSteps {
		// 1. Post the step. If the router does not answer, go on at the level in force.
		step["conversation"], step["client"], step["model"], step["client_level"] = conversation, "agentloop", *model, *usual
		step["wire"] = object{"in_band": false, "fresh": len(messages) == 1}
		var decision struct{ ID, Level, Reason, Notice string }
		if err := post(effortClient, *effortURL+"/v1/steps", nil, step, &decision); err != nil {
			decision.Reason = err.Error()
		}
		level = cmp.Or(decision.Level, level)
		log.Printf("[%s] %s %s", level, decision.Reason, decision.Notice)

		// 2. Call the model at that level.
		reply, err := callModel(messages, level)
		if err != nil {
			return err
		}

		// 3. Post the usage, from which the router prices the next change.
		if decision.ID != "" {
			usage := reply.Usage
			outcome := object{"status": http.StatusOK, "cache_seconds": 300, "usage": object{
				"input": usage.Input, "cache_write": usage.CacheWrite, "cache_read": usage.CacheRead, "output": usage.Output,
			}}
			if err := post(effortClient, *effortURL+"/v1/steps/"+decision.ID+"/outcome", nil, outcome, new(object)); err != nil {
				log.Print(err)
			}
		}

		text, results, tools := act(project.FS(), reply.Content)
		fmt.Println(text)
		if len(results) == 0 {
			return nil
		}
		messages = append(messages, object{"role": "assistant", "content": reply.Content}, object{"role": "user", "content": results})
		step = object{"kind": "continuation", "reply": text, "tools": tools}
	}
	return fmt.Errorf("stopped after %d steps: ask for less", maxSteps)
}

// act runs a reply's tool calls, and describes each twice: as a result for the model, and as a tool for the router.
func act(files fs.FS, content []object) (text string, results, tools []object) {
	for _, block := range content {
		if said, is := block["text"].(string); is {
			text += said
		}
		input, isCall := block["input"].(object)
		if !isCall {
			continue
		}
		path, _ := input["path"].(string)
		data, err := fs.ReadFile(files, path)
		output, result := string(data), "ok"
		if err != nil {
			// A mistyped path says nothing about how hard the task is.
			output, result = err.Error(), "excused"
		}
		results = append(results, object{"type": "tool_result", "tool_use_id": block["id"], "content": output, "is_error": err != nil})
		tools = append(tools, object{"name": "read_file", "input": path, "result": result, "output": output, "read_only": true, "source": path})
	}
	return text, results, tools
}

type modelReply struct {
	Content []object
	Usage   struct {
		Input      int `json:"input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		Output     int `json:"output_tokens"`
	}
}

func callModel(messages []object, level string) (reply modelReply, err error) {
	request := object{
		"model": *model, "max_tokens": 16000, "messages": messages, "cache_control": object{"type": "ephemeral"},
		"thinking": object{"type": "adaptive"}, "output_config": object{"effort": level},
		"tools": []object{{
			"name": "read_file", "description": "Read a file of the project, by its relative path.",
			"input_schema": object{"type": "object", "properties": object{"path": object{"type": "string"}}, "required": []string{"path"}},
		}},
	}
	header := map[string]string{"X-Api-Key": os.Getenv("ANTHROPIC_API_KEY"), "Anthropic-Version": "2023-06-01"}
	base := cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")
	err = post(http.DefaultClient, base+"/v1/messages", header, request, &reply)
	return reply, err
}

func post(client *http.Client, url string, header map[string]string, body, into any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var refusal struct{ Error struct{ Message string } }
		_ = json.NewDecoder(response.Body).Decode(&refusal) // the status alone will do
		return fmt.Errorf("%s answered %s: %s", url, response.Status, refusal.Error.Message)
	}
	return json.NewDecoder(response.Body).Decode(into)
}
