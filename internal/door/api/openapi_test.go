package api

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"effort/internal/router"
	"effort/internal/router/policy"
	"effort/internal/router/step"
	"effort/internal/skills"
	"effort/internal/skills/skilllog"
)

var update = flag.Bool("update", false, "write openapi.json from the Go types")

// operation describes one route. Body and answer are values of the types that it reads and writes.
type operation struct {
	id, summary  string
	body, answer any
	query        []string
}

var operations = map[string]operation{
	"POST /v1/steps":              {id: "decideStep", summary: "Decide the level of a model request that is about to go out", body: stepBody{}, answer: Answer{}},
	"POST /v1/steps/{id}/outcome": {id: "reportOutcome", summary: "Report what became of a step's request", body: step.Outcome{}, answer: Receipt{}},
	"GET /v1/conversations/{id}":  {id: "getConversation", summary: "Read a conversation's level in force", answer: Conversation{}},
	"GET /v1/openapi.json":        {id: "getOpenAPI", summary: "Read this document", answer: object{}},
	"POST /v1/skills/prompts":     {id: "hintSkill", summary: "Get the skill hint for a prompt, on a client's private socket only", body: skills.Prompt{}, answer: SkillText{}},
	"POST /v1/skills/calls":       {id: "reportSkillCall", summary: "Report that a skill was called, on a client's private socket only", body: skilllog.Call{}, answer: object{}},
	"POST /v1/skills/listings":    {id: "listSkills", summary: "Get the skill listing to show the model, on a client's private socket only", body: skills.ListingRequest{}, answer: SkillText{}},
}

// required lists the fields that a handler refuses to go without.
var required = map[reflect.Type][]string{
	reflect.TypeFor[stepBody]():              {"conversation", "kind", "model"},
	reflect.TypeFor[step.Tool]():             {"result"},
	reflect.TypeFor[skills.Prompt]():         {"conversation"},
	reflect.TypeFor[skilllog.Call]():         {"conversation"},
	reflect.TypeFor[skills.ListingRequest](): {"conversation"},
}

func document(t *testing.T) object {
	types, paths := newSchemas(t), object{}
	content := func(value any) object {
		return object{"application/json": object{"schema": types.of(reflect.TypeOf(value))}}
	}
	for pattern, op := range operations {
		method, path, _ := strings.Cut(pattern, " ")
		described := object{"operationId": op.id, "summary": op.summary, "responses": object{
			"200": object{"description": "The answer", "content": content(op.answer)},
			"default": object{"description": "A refusal or a fault. The host goes on at the level in force", "content": content(struct {
				Error refusal `json:"error"`
			}{})},
		}}
		parameters := []object{}
		if strings.Contains(path, "{id}") {
			parameters = append(parameters, object{"name": "id", "in": "path", "required": true, "schema": object{"type": "string"}})
		}
		for _, name := range op.query {
			parameters = append(parameters, object{"name": name, "in": "query", "schema": object{"type": "string"}})
		}
		if described["parameters"] = parameters; op.body != nil {
			described["requestBody"] = object{"required": true, "content": content(op.body)}
		}
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path].(object)[strings.ToLower(method)] = described
	}
	return object{
		"openapi": "3.1.0",
		"info": object{"title": "effort decision API", "version": "1", "description": "A host posts each model request as a step, " +
			"sends the level that it is given, and posts the outcome. Within version 1, fields are only ever added."},
		"servers": []object{{"url": "http://127.0.0.1:8419"}}, "paths": paths, "components": object{"schemas": types.named},
	}
}

func TestTheOpenAPIDocumentMatchesTheRoutesAndTheirTypes(t *testing.T) {
	if diff := cmp.Diff(slices.Sorted(maps.Keys(routes)), slices.Sorted(maps.Keys(operations))); diff != "" {
		t.Fatalf("give each route an entry in operations (-routes +operations):\n%s", diff)
	}
	text, err := json.MarshalIndent(document(t), "", "  ")
	if err == nil && *update {
		if err = os.WriteFile("openapi.json", append(text, '\n'), 0o644); err == nil {
			return
		}
	}
	response := httptest.NewRecorder()
	newServer().Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/v1/openapi.json", nil))
	var want, served any
	if err = errors.Join(err, json.Unmarshal(text, &want), json.Unmarshal(response.Body.Bytes(), &served)); err != nil {
		t.Fatal(err)
	}
	// A reworded comment is no change to the API.
	wording := cmpopts.IgnoreMapEntries(func(name string, value any) bool {
		_, isText := value.(string)
		return name == "description" && isText
	})
	if diff := cmp.Diff(served, want, wording); diff != "" {
		t.Errorf("run `go test ./internal/door/api -update` (-served +types):\n%s", diff)
	}
}

func TestAnAnswerNamesTheModelAndTheLease(t *testing.T) {
	_, answer := post(newServer(), "/v1/steps", cued)
	expect(t, answer, "model,lease", `["m",1]`)
}

func TestAnUnknownSeatIsRefusedWithTheValidOnes(t *testing.T) {
	s := newServer()
	settings := s.Router.Settings()
	settings.Policy.Seats = policy.DefaultSeats()
	s.Router.Settings = func() router.Settings { return settings }
	_, answer := post(s, "/v1/steps", stepWith(`"seat":" Judge"`))
	expect(t, answer, "level", `["high"]`)
	if status, refused := post(s, "/v1/steps", stepWith(`"seat":"wroker"`)); status != http.StatusBadRequest ||
		!strings.Contains(refused.Get("error.message").Str, "architect, worker, retry or judge") {
		t.Errorf("got %d, %s", status, refused.Raw)
	}
}
