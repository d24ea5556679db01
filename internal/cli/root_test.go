package cli

import (
	"strings"
	"testing"
)

func TestTheVersionComesFromTheLinker(t *testing.T) {
	d := newDesk(t)
	version = "1.2.3"
	t.Cleanup(func() { version = "" })
	d.effort("--version").has("effort 1.2.3\n")
	d.effort("version").has("effort 1.2.3\n")
}

func TestHelpLeadsWithTheVerbsThatMostPeopleNeed(t *testing.T) {
	d := newDesk(t)
	d.effort("--help").has("Start here:\n  run ")
	d.effort("help", "eval", "ladder").has("effort eval ladder")
	d.exits(exitUsage, "help", "statsu").has(`did you mean "status"`)
	d.exits(exitUsage, "claude", "--continue").has("`effort run claude`")
}

func TestCompletions(t *testing.T) {
	d := newDesk(t)
	// The last word is cobra's directive: 4 offers no file names, and 0 does.
	for typed, want := range map[string]string{
		"run --mode ":            "off shadow enforce :4",
		"run --mode enforce cl":  "claude :4",
		"run --ceiling ":         "low medium high xhigh :4",
		"run --classifier ":      "embedded systemone :4",
		"run --headless ":        "true false :4",
		"solve --ladder low,h":   "low,high :4",
		"wrong m":                "medium max :4",
		"mode e":                 "enforce :4",
		"config shift":           "shift_budget :4",
		"install codex --shell ": "bash zsh fish :4",
		"help doc":               "doctor :4",
		"status --since ":        ":4",
		"status ":                ":4",
		"audit ":                 ":0",
	} {
		output := d.effort(strings.Split("__completeNoDesc "+typed, " ")...).text
		offered, _, _ := strings.Cut(output, "Completion ended")
		if got := strings.Join(strings.Fields(offered), " "); got != want {
			t.Errorf("after %q: got %q, want %q", typed, got, want)
		}
	}
	d.effort("completion", "ZSH").has("#compdef effort")
	d.exits(exitUsage, "completion", "tcsh").has("bash, zsh, fish or powershell")
}
