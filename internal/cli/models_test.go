package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ulikunitz/xz"

	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/router/level"
	"effort/internal/view/report"
)

// listing is a model in models.dev's format, last changed some days after the built-in data.
func listing(id string, days int, input float64, more string) string {
	return fmt.Sprintf(`%q:{"last_updated":%q,"cost":{"input":%v,"output":50}%s}`, id, catalog.Date().AddDate(0, 0, days).Format(time.DateOnly), input, more)
}

func anthropicSource(listings ...string) string {
	return `{"anthropic":{"models":{` + strings.Join(listings, ",") + `}}}`
}

func (m *machine) saveFile(name, text string) string {
	path := filepath.Join(m.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
	return path
}

func (m *machine) model(id string) report.Model {
	m.t.Helper()
	var list report.Models
	if err := json.Unmarshal([]byte(m.effort("models", "--json", id).text), &list); err != nil {
		m.t.Fatal(err)
	}
	return list.Models[0]
}

func (m *machine) expectPrice(id string, source catalog.Source, input float64) {
	m.t.Helper()
	if model := m.model(id); model.Source != source || model.Price.Input != input {
		m.t.Errorf("%s costs %v by %s, want %v by %s", id, model.Price.Input, model.Source, input, source)
	}
}

func TestAnAssumedModelIsShownAsSuch(t *testing.T) {
	m := newMachine(t)
	st := m.prompt(threadA, "low chore")
	st.Model = "gpt-40-sol"
	from := m.send(st, cachedReply).AssumedFrom
	if !strings.HasSuffix(from, "-sol") {
		t.Fatalf("it follows %q", from)
	}
	m.effort("models").has("gpt-40-sol", "assumed from "+from, "(opus)").lacks("gpt-5.4")
	m.effort("models", "--all").has("gpt-5.4")
	m.effort("why").has("assumed to be like " + from)
	m.effort("models", "claude-opus-40").has("Keeps cache", "assumed: ", "Claude Code").lacks("yes: ")
	m.effort("models", "claude-opus-5").has("yes: ", "claude does not use it")
	m.effort("models", "local-coder").has("unknown", "never raised")

	log := m.saveFile("session.jsonl", `{"type":"user","sessionId":"s","timestamp":"2026-12-20T10:00:00Z","message":{"role":"user","content":"commit"}}
{"type":"assistant","sessionId":"s","timestamp":"2026-12-20T10:00:09Z","message":{"id":"m","role":"assistant","model":"claude-opus-40","usage":{"input_tokens":9000,"output_tokens":10}}}`)
	m.effort("audit", log).has("assumed: claude-opus-40").lacks("npriced")
}

func TestAnUpdateAddsAndNeverUndoes(t *testing.T) {
	m := newMachine(t)
	cfg, err := config.Load(config.Input{Paths: m.paths})
	if err != nil {
		t.Fatal(err)
	}
	running := app.Open(cfg, nil)
	defer running.Close()
	line := m.model("claude-opus-40")

	var packed bytes.Buffer
	packer, _ := xz.NewWriter(&packed)
	fmt.Fprintf(packer, `{"anthropic":{"models":{%s,%s,%s,%s}},"a-reseller":{"models":{%s}}}`,
		listing("claude-opus-40", 1, 7, ""), listing("claude-opus-4-8", 0, 3, ""), listing("claude-opus-4-7", -20, 1, ""),
		listing("claude-opus-41", 0, 9, `,"reasoning_options":[{"type":"effort","values":["high","low"]}]`), listing("claude-opus-40", 1, 99, ""))
	packer.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(packed.Bytes()) }))
	defer server.Close()
	m.effort("models", "update", server.URL+"/api.json.xz").has("claude-opus-40", "claude-opus-4-8", "For 1 model the source is older")
	m.effort("models", "update", server.URL+"/api.json.xz").has("Nothing changed")

	m.expectPrice("claude-opus-40", catalog.Updated, 7)
	m.expectPrice("claude-opus-4-8", catalog.Updated, 3)
	m.expectPrice("claude-opus-4-7", catalog.BuiltIn, 5)
	m.expectPrice("claude-opus-42", catalog.Assumed, 9)
	if model := m.model("claude-opus-40"); model.InBand == "" || !model.PrefixCheck || !slices.Equal(model.Levels, line.Levels) || model.Price.WriteLong != 14 || model.Price.Read >= 1 {
		t.Errorf("the update lost what the line knows: %+v", model)
	}
	if model := m.model("claude-opus-41"); !slices.Equal(model.Levels, []level.Level{level.Low, level.High}) || model.Default == level.Medium {
		t.Errorf("the source's own levels: %+v", model)
	}
	models := running.Settings().Catalog
	if now, past := models.Lookup("claude-opus-4-8", time.Now()), models.Lookup("claude-opus-4-8", catalog.Date().AddDate(0, -1, 0)); now.Price.Input != 3 || past.Price.Input != 5 {
		t.Errorf("a running process has %v for today and %v for the past", now.Price, past.Price)
	}

	older := anthropicSource(listing("claude-opus-40", 0, 1, ""), listing("claude-opus-41", 0, 1, ""), listing("claude-opus-39", 0, 2, ""))
	m.effort("models", "update", m.saveFile("newer.json", "\ufeff"+anthropicSource(listing("claude-opus-43", 1, 6, ""))+"\r\n"))
	m.effort("models", "update", m.saveFile("older.json", older))
	for id, input := range map[string]float64{"claude-opus-39": 2, "claude-opus-40": 7, "claude-opus-41": 9, "claude-opus-43": 6} {
		m.expectPrice(id, catalog.Updated, input)
	}

	if err := os.WriteFile(m.paths.Config, []byte("[models.claude-opus-40]\nprice.output = 8\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if model := m.model("claude-opus-40"); model.Source != catalog.Configured || model.Price.Output != 8 || model.Price.Input != 7 {
		t.Errorf("the config over the update: %+v", model)
	}
}

func TestABadSourceChangesNothing(t *testing.T) {
	m := newMachine(t)
	good := anthropicSource(listing("claude-opus-40", 0, 7, ""))
	m.effort("models", "update", m.saveFile("good.json", good))
	before, _ := os.ReadFile(m.paths.ModelUpdate())
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()

	fresh := listing("claude-opus-40", 1, 1, "")
	for source, cause := range map[string]string{
		"missing.json": "cannot be used",
		strings.Replace(server.URL, "//", "//me:hunter2secret@", 1):                                "status 404",
		m.saveFile("cut.json", good[:len(good)-5]):                                                 "not valid JSON",
		m.saveFile("list.json", "[1]"):                                                             "not in the format",
		m.saveFile("empty.json", "{}"):                                                             "lists no",
		m.saveFile("plain.xz", good):                                                               "xz",
		m.saveFile("huge.json", good+strings.Repeat(" ", maxModelSource)):                          "over 32 MiB",
		m.saveFile("negative.json", anthropicSource(fresh, listing("claude-opus-41", 1, -1, ""))):  "claude-opus-41 has a price",
		m.saveFile("future.json", anthropicSource(fresh, listing("claude-opus-41", 99999, 1, ""))): "in the future",
		m.saveFile("typed.json", anthropicSource(fresh, `"claude-opus-41":{"cost":"cheap"}`)):      "claude-opus-41 is not in the format",
	} {
		m.exits(exitFailure, "models", "update", source).has("nothing changed", cause).lacks("hunter2secret")
		if after, _ := os.ReadFile(m.paths.ModelUpdate()); !bytes.Equal(before, after) {
			t.Errorf("%s changed the update", source)
		}
	}

	if err := os.WriteFile(m.paths.ModelUpdate(), before[:20], 0o600); err != nil {
		t.Fatal(err)
	}
	m.effort("models", "claude-opus-40").has("the model update is ignored", "assumed from")
	m.effort("models", "update", "good.json")
	m.expectPrice("claude-opus-40", catalog.Updated, 7)
}
