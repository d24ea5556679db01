package cli

import (
	"strings"
	"testing"

	"effort/internal/config"
)

func TestTheVersionComesFromTheLinker(t *testing.T) {
	m := newMachine(t)
	version = "1.2.3"
	t.Cleanup(func() { version = "" })
	m.effort("--version").has("effort 1.2.3\n")
	m.effort("version").has("effort 1.2.3\n")
}

func TestHelpLeadsWithTheCommandsThatMostPeopleNeed(t *testing.T) {
	m := newMachine(t)
	m.effort("--help").has("Start here:\n  setup ")
	m.effort("help", "eval", "ladder").has("effort eval ladder")
	m.exits(exitUsage, "help", "statsu").has(`did you mean "status"`)
	m.exits(exitUsage, "claude", "--continue").has("`effort run claude`")
}

func TestMistakesAreNamedInPlainWords(t *testing.T) {
	m := newMachine(t)
	for typed, want := range map[string]string{
		"why foo":                     "`effort why` takes no argument",
		"mode enforce now":            "use `effort mode [enforce|shadow|off]`",
		"token":                       "use `effort token NAME`",
		"mode default":                "add -c ID",
		"log -n x":                    `--limit: cannot use "x"`,
		"--json status":               "flags after its name",
		"run --headless=maybe claude": `--headless: cannot use "maybe": give true or false`,
	} {
		m.exits(exitUsage, strings.Fields(typed)...).has(want)
	}
}

func TestOurFlagsBehindTheClientAreNoticed(t *testing.T) {
	for typed, want := range map[string]int{"--mode enforce --goal=save": 2, "--mode json": 0, "--mode": 0} {
		if got := misplacedFlags("pi", strings.Fields(typed)); len(got) != want {
			t.Errorf("%s: got %q", typed, got)
		}
	}
}

func TestCompletions(t *testing.T) {
	m := newMachine(t)
	// The last word is cobra's directive: 4 offers no file names, and 0 does.
	for typed, want := range map[string]string{
		"run --mode ":            "off shadow enforce :4",
		"run --mode enforce cl":  "claude :4",
		"run --ceiling ":         "low medium high xhigh :4",
		"run --classifier ":      "embedded model systemone :4",
		"run --headless=":        "true false :4",
		"run --headless cl":      "claude :4",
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
		output := m.effort(strings.Split("__completeNoDesc "+typed, " ")...).text
		offered, _, _ := strings.Cut(output, "Completion ended")
		if got := strings.Join(strings.Fields(offered), " "); got != want {
			t.Errorf("after %q: got %q, want %q", typed, got, want)
		}
	}
	m.effort("completion", "ZSH").has("#compdef effort")
	m.exits(exitUsage, "completion", "tcsh").has("bash, zsh, fish or powershell")
}

// The flag package takes the first words in backquotes for the name of the value.
func TestHelpShowsEachSettingWithItsArgument(t *testing.T) {
	for _, info := range config.All() {
		if !info.FileOnly() && strings.Contains(info.Help, "`") {
			t.Errorf("help would not show --%s %s: take the backquotes out of %q", info.Flag(), info.Arg, info.Help)
		}
	}
}

func TestASettingIsShownOnlyByCommandsThatExist(t *testing.T) {
	root := newRoot()
	for _, info := range config.All() {
		for _, name := range info.ShownBy {
			if cmd, _, _ := root.Find(strings.Fields(name)); cmd.CommandPath() != "effort "+name {
				t.Errorf("%s is to be shown by %q, which is no command", info.Key, name)
			}
		}
	}
}
