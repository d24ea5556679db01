package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"effort/adapters"
	"effort/e2e/harness"
	"effort/internal/testkit/standin"
)

const (
	claudeChore = "commit this"
	claudeHard  = "find out why the worker pool deadlocks under load, and fix the race between the lease renewal and shutdown"
	// claudeTopLevel is a model on which the client sends effort at the top level only. Its default is high.
	claudeTopLevel = "--model=claude-opus-5"
)

func enforcedClaude(t *testing.T) (*harness.World, harness.Claude) {
	t.Helper()
	t.Parallel()
	w := harness.New(t)
	return w, w.Claude().Routed("--mode", "enforce")
}

// mainLog leaves out side requests, which a terminal session makes at moments of its own.
func mainLog(w *harness.World) []harness.LogLine {
	return slices.DeleteFunc(w.Log(), func(line harness.LogLine) bool { return gjson.Get(line.JSON, "loop").Str != "main" })
}

// assertClaudeLog checks that the log has a line for each model request, with the level that the wire had.
// It then compares the given fields of the main loop's lines.
func assertClaudeLog(t *testing.T, w *harness.World, fields string, want ...string) {
	t.Helper()
	sent := map[string][]string{}
	var got []string
	for _, line := range w.Log() {
		loop := gjson.Get(line.JSON, "loop").Str
		sent[loop] = append(sent[loop], line.Sent)
		if loop != "main" {
			continue
		}
		var values []string
		for _, value := range gjson.GetMany(line.JSON, strings.Fields(fields)...) {
			values = append(values, value.String())
		}
		got = append(got, strings.TrimSpace(strings.Join(values, " ")))
	}
	requests := w.Provider.Requests()
	for loop, wire := range map[string]standin.Requests{
		"main": requests.Of(standin.Main), "subagent": requests.Of(standin.Subagent), "side": requests.Of(standin.Side, standin.Compaction),
	} {
		if !slices.Equal(sent[loop], wire.Levels()) {
			t.Errorf("the log's %s requests ran at %v, and the wire's at %v", loop, sent[loop], wire.Levels())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the log's %s are\n%q, want\n%q", fields, got, want)
	}
}

func TestClaudeChangesInBandAcrossResumes(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Provider.On(claudeChore, standin.Shell("echo one"), standin.Shell("echo two"))
	claude.Ask(claudeChore)
	claude.Resume(claudeHard)
	claude.Resume("push it", "--fork-session")

	w.AssertLevels("low", "low", "low", "high", "low")
	w.AssertClean()
	assertClaudeLog(t, w, "turn kind delivery cache",
		"1 prompt cold cold", "1 continuation none hit", "1 continuation none hit", "2 prompt in-band hit", "3 prompt in-band hit")
}

func TestThePreviousClaudeIsRouted(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Swap("claude", "claude-previous")
	claude.Ask(claudeChore)
	claude.Resume(claudeHard)
	w.AssertLevels("low", "high")
	w.AssertClean()
}

func TestClaudeHoldsATopLevelModelAndItsSideRequests(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.WriteFile(filepath.Join(claude.ConfigDir, "settings.json"), `{"modelSettings":{"claude-opus-5":{"effortLevel":"medium"}}}`)
	w.Provider.On(claudeHard, standin.Shell("echo one"))
	claude.Ask(claudeHard, claudeTopLevel)
	claude.Resume(claudeChore, claudeTopLevel, "--fork-session")
	claude.Resume("/compact", claudeTopLevel)

	w.AssertLevels("high", "high", "high")
	w.AssertClean()
	assertClaudeLog(t, w, "delivery cache note", "cold cold", "none hit", "held hit held for the cache")
	if got := w.Provider.Requests().Of(standin.Compaction).Levels(); !slices.Equal(got, []string{"high"}) {
		t.Errorf("compaction ran at %v, want it held at high", got)
	}
}

func TestClaudeYesTakesTheLevelOfTheOfferAcrossAResume(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Provider.On(claudeChore, standin.Say("Committed. I also found a deadlock: the scheduler and the lease renewal race on two locks. "+
		"Fixing it means redesigning the locking across all the callers. Shall I investigate the root cause and implement that?"))
	claude.Ask(claudeChore)
	claude.Resume("yes")
	w.AssertLevels("low", "high")
	assertClaudeLog(t, w, "prompt", claudeChore, "yes")
}

func TestClaudeShadowAndOffChangeNoByte(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	w.Provider.On(claudeChore, standin.Shell("echo one"))
	ids := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|cch=\w+`)
	wire := func(claude harness.Claude) (bodies []string) {
		before := len(w.Provider.Requests())
		claude.Ask(claudeChore)
		requests := w.Provider.Requests()[before:]
		for _, request := range requests {
			body := request.Header.Get("Anthropic-Beta") + "\n" + ids.ReplaceAllString(string(request.Raw), "ID")
			body = regexp.MustCompile(`"signature":"[^"]*"`).ReplaceAllString(body, "SIGNATURE")
			bodies = append(bodies, strings.ReplaceAll(body, requests[0].ID, "ID"))
		}
		return bodies
	}
	bare := wire(w.Claude())
	for _, mode := range []string{"shadow", "off"} {
		routed := wire(w.Claude().Routed("--mode", mode))
		if len(routed) != 2 || len(bare) != 2 {
			t.Fatalf("%s made %d requests and the bare client %d, want 2", mode, len(routed), len(bare))
		}
		for i, body := range routed {
			if body != bare[i] {
				at := 0
				for at < min(len(body), len(bare[i])) && body[at] == bare[i][at] {
					at++
				}
				t.Errorf("%s changed request %d at byte %d: %.120q, was %.120q", mode, i, at, body[at:], bare[i][at:])
			}
		}
	}
	var wanted []string
	for _, line := range w.Log() {
		wanted = append(wanted, line.Wanted)
	}
	if want := []string{"low", "low", "medium", "medium"}; !slices.Equal(wanted, want) {
		t.Errorf("the router wanted %v, want %v", wanted, want)
	}
}

func TestClaudeLeavesANamedLevelAlone(t *testing.T) {
	w, claude := enforcedClaude(t)
	claude.Run("-p", "--effort=medium", "--", claudeChore).OK()
	claude.Resume("push it")
	w.Setenv("CLAUDE_CODE_EFFORT_LEVEL", "high")
	claude.Ask(claudeChore)
	w.AssertLevels("medium", "low", "high")
	assertClaudeLog(t, w, "source", "hand", "auto", "hand")
}

func TestClaudeCountsFailedToolsAndRecordsASubagent(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Provider.On(claudeChore,
		standin.Tool("Read", map[string]any{"file_path": "missing.txt"}),
		standin.Tool("Write", map[string]any{"file_path": "denied.txt", "content": "x"}),
		standin.Shell("sh -c 'exit 3'"), standin.Shell("sh -c 'exit 4'"), standin.Delegate(reviewTask))
	claude.Ask(claudeChore)

	w.AssertClean()
	assertClaudeLog(t, w, "failures wanted sent delivery",
		"0 low low cold", "0 low low none", "0 low low none", "1 low low none", "2 medium low held", "2 medium low held")
	if got := w.Provider.Requests().Of(standin.Subagent).Levels(); len(got) != 1 || got[0] == "low" {
		t.Errorf("the review ran at %v, want medium or above", got)
	}
}

func TestClaudeRaisesATopLevelModelAfterFailedTools(t *testing.T) {
	w, _ := enforcedClaude(t)
	w.Provider.On(claudeChore, standin.Shell("sh -c 'exit 3'", "sh -c 'exit 4'"))
	w.Claude().Routed("--mode", "enforce", "--shift-budget", "inf").Ask(claudeChore, claudeTopLevel)
	assertClaudeLog(t, w, "sent delivery note", "low cold", "medium paid raised after failed tool calls")
}

func TestClaudeKeepsItsOtherCommandsAndTheUpstream(t *testing.T) {
	w, claude := enforcedClaude(t)
	if result := claude.Run("mcp", "list").OK(); !strings.Contains(result.Stdout, "No MCP servers") || result.Stderr != "" {
		t.Errorf("mcp list gave %s", result)
	}
	w.Setenv("ANTHROPIC_BASE_URL", w.Provider.URL+"/elsewhere")
	result := w.Claude().Routed("--mode", "enforce", "--upstream", "anthropic="+w.Provider.URL).Ask(claudeChore, "--bare")
	if !strings.Contains(result.Stderr, "runs unrouted: --bare") {
		t.Errorf("nothing said that --bare is not routed: %s", result)
	}
	w.AssertLevels("medium")
}

func TestClaudeValidatesTheModAgainstItsOwnTypes(t *testing.T) {
	w, _ := enforcedClaude(t)
	mod := filepath.Join(w.Home, "mod")
	if err := os.CopyFS(mod, adapters.Claude()); err != nil {
		t.Fatal(err)
	}
	// The client reports a type error as a warning.
	if result := w.Claude().Run("plugin", "validate", mod).OK(); strings.Contains(result.Stdout, "error TS") ||
		strings.Contains(result.Stdout, "warning") || !strings.Contains(result.Stdout, "turn.step") {
		t.Error(result)
	}
}

func TestClaudeTellsANotificationFromAPrompt(t *testing.T) {
	w, claude := enforcedClaude(t)
	w.Provider.On(claudeChore, standin.Tool("Agent", map[string]any{"description": "look", "prompt": "look around", "run_in_background": true}))
	w.Provider.On("look around", standin.Say("ultrathink").After(2*time.Second))
	claude.Ask(claudeChore)

	log := w.Log()
	last := gjson.Parse(log[len(log)-1].JSON)
	if last.Get("kind").Str != "notification" || last.Get("source").Str != "auto" {
		t.Errorf("the agent's report, which holds a cue, was logged as %s", last.Raw)
	}
}
