package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/internal/classify/embedded"
	"effort/internal/classify/embedded/feature"
	"effort/internal/classify/embedded/model"
	"effort/internal/cli"
	"effort/internal/config"
	"effort/internal/support/atomicfile"
)

// auditIn runs the command with a scratch home, and none of the variables that move a client's logs.
func auditIn(t *testing.T, home string, args ...string) (output string, code int) {
	t.Helper()
	for _, name := range []string{"HOME", "USERPROFILE", "EFFORT_HOME"} {
		t.Setenv(name, home)
	}
	for _, name := range strings.Fields(`CLAUDE_CONFIG_DIR CODEX_HOME PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR
		GEMINI_CLI_HOME OPENCODE_DB XDG_CONFIG_HOME XDG_DATA_HOME`) {
		t.Setenv(name, "")
	}
	var out bytes.Buffer
	code = cli.Execute(t.Context(), append([]string{"audit"}, args...), strings.NewReader(""), &out, &out)
	return out.String(), code
}

func TestAuditFindsLogsAndKeepsTheirTextHarmless(t *testing.T) {
	home := t.TempDir()
	folder := filepath.Join(home, ".claude", "projects", "shop")
	const log = `{"type":"assistant","sessionId":"s","message":{"id":"m","role":"assistant","model":"x\u001b[2J\u009b",` +
		`"usage":{"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":3,"output_tokens":4}}}` + "\n{"
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "s.jsonl"), []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	text, _ := auditIn(t, home)
	asJSON, _ := auditIn(t, home, "--json")
	if strings.ContainsAny(text+asJSON, "\x1b\u009b") || !strings.Contains(text, "Skipped 1 line: s.jsonl:2") || !strings.Contains(text, "Unpriced") {
		t.Errorf("the report is %q\n%q", text, asJSON)
	}
	if got := gjson.Get(asJSON, "totals.[requests,input,cache_write,cache_read,output]").Raw; got != "[1,1,2,3,4]" {
		t.Errorf("the totals are %s", got)
	}
	if text, _ := auditIn(t, home, "--project", "elsewhere"); !strings.Contains(text, "The filters leave out") {
		t.Errorf("with everything filtered out, the report is %q", text)
	}
}

func TestAuditNamesANextStep(t *testing.T) {
	for args, want := range map[string]struct {
		text string
		code int
	}{
		"":                {"effort audit PATH...", 0},
		"--client codx":   {"codex", 2},
		"--since someday": {"use an age", 2},
		"no-such-file":    {"check the path", 2},
	} {
		if text, code := auditIn(t, t.TempDir(), strings.Fields(args)...); code != want.code || !strings.Contains(text, want.text) {
			t.Errorf("audit %s: exit %d with %q", args, code, text)
		}
	}
}

func TestAuditJudgesWithTunedWeights(t *testing.T) {
	home := t.TempDir()
	log := filepath.Join(home, "s.jsonl")
	if err := os.WriteFile(log, []byte(`{"type":"user","sessionId":"s","message":{"role":"user","content":"commit this and push"}}
{"type":"assistant","sessionId":"s","effort":"high","message":{"id":"m","model":"claude-opus-5-5","usage":{"input_tokens":9,"output_tokens":1}}}
`), 0o600); err != nil {
		t.Fatal(err)
	}
	allHard := map[uint32]model.Scores{}
	for i := range uint32(feature.Size) {
		allHard[i] = model.Scores{-1, -1, -1, 3}
	}
	shipped := embedded.New().Model()
	for _, c := range []struct {
		name    string
		weights []byte
		hard    string
		warns   bool
	}{{"shipped", shipped, "0", false}, {"tuned", shipped.Adjusted(allHard), "100", false}, {"damaged", []byte("x"), "0", true}} {
		if err := atomicfile.Write(embedded.TunedPath(config.PathsIn(home).Data), c.weights); err != nil {
			t.Fatal(err)
		}
		text, _ := auditIn(t, home, "--json", log)
		if hard := gjson.Get(text, "router.hard_work_percent").Raw; hard != c.hard || strings.Contains(text, "is damaged") != c.warns {
			t.Errorf("with %s weights %s%% of the work is hard, want %s%%: %s", c.name, hard, c.hard, text)
		}
	}
}
