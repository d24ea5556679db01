package install

import (
	"os"
	"strings"
	"testing"

	"effort/internal/testkit/scratch"
)

func inBlock(body string) string { return opening + "\n" + explanation + "\n" + body + closing + "\n" }

func TestAReformattedFunctionIsRemovedWhole(t *testing.T) {
	pi := Shell("bash").function("pi", "/bin/effort") + "\n"
	for _, function := range []string{
		"function codex {\n  if [ -x /bin/effort ]; then\n    /bin/effort run codex \"$@\"\n  else\n    command codex \"$@\"\n  fi\n}\n",
		"codex()\n{\n\tif [ -x '/a }/effort' ] # it's } there\n\tthen '/a }/effort' run \\\n codex \"${@}\"\n\telse { command codex \"$@\"; }\n\tfi }\n",
		"  codex(){ /bin/effort run --goal save codex \"$@\"; }; # mine\r\n",
		"function codex() {\r\n  /bin/effort run codex \"$@\"\r\n}\r\n",
		"function codex\n  if test -x '/bin/effort'\n    '/bin/effort' run codex $argv\n  else if true\n    echo end\n  else\n    command codex $argv\n  end\nend\n",
	} {
		for rest, want := range map[string]string{"": "a\r\nb\n", pi: "a\r\n" + inBlock(pi) + "b\n"} {
			scratch.Project(t, map[string]string{"project/rc": "a\r\n" + inBlock(function+rest) + "b\n"})
			removed, err := RemoveFunction("rc", "codex")
			if after, _ := os.ReadFile("rc"); !removed || err != nil || string(after) != want {
				t.Errorf("%q left %q: %v", function, after, err)
			}
		}
	}
}

func TestAFunctionThatCannotBeCutOutIsLeftWholeAndNamed(t *testing.T) {
	ours := Shell("bash").function("codex", "/bin/effort")
	for _, before := range []string{
		inBlock(ours + "; alias l=ls\n"),
		inBlock("true && " + ours + "\n"),
		inBlock("true &&\n" + ours + "\n"),
		inBlock("if true; then\n" + ours + "\nfi\n"),
		inBlock("function codex {\n  cat <<END\n}\nEND\n}\n"),
		inBlock("codex() (\n  effort run codex\n)\n"),
		inBlock("function codex {\n") + "  effort run codex\n}\n",
		strings.ReplaceAll(ours, "; ", "\n") + "\n",
	} {
		scratch.Project(t, map[string]string{"project/rc": before})
		_, err := RemoveFunction("rc", "codex")
		again := AddFunction("bash", "rc", "codex", "/bin/effort")
		if after, _ := os.ReadFile("rc"); err == nil || again == nil || !strings.Contains(err.Error(), "at line") || string(after) != before {
			t.Errorf("%q became %q: %v, %v", before, after, err, again)
		}
	}
}

func TestTheUsersOwnMeaningOfTheNameIsNotLostInSilence(t *testing.T) {
	const source = `[ -f ~/.more ] && . "$HOME/.more"
for f in ~/parts/*.zsh(N); do source $f; done
source "${NO_SUCH_FOLDER:-${HOME}/dots}/own"; . .near
`
	for _, c := range []struct {
		shell, file, text, step string
		added                   bool
	}{
		{"zsh", ".zshrc", "gemini() { command gemini --sandbox \"$@\"; }\n", ".zshrc:1", false},
		{"zsh", ".more", "\nfunction gemini\n{\n  :\n}\n", ".more:2", false},
		{"fish", ".config/fish/functions/gemini.fish", "function gemini --wraps gemini\nend\n", "gemini.fish:1", false},
		{"zsh", ".more", "alias gemini='npx gemini'\n", ".more:1", true},
		{"zsh", ".more", "alias l='ls -l' gemini=/opt/gemini\n", ".more:1", true},
		{"zsh", "parts/a.zsh", "gemini() { :; }\n", "a.zsh:1", false},
		{"zsh", "dots/own", "gemini() { :; }\n", "own:1", false},
		{"zsh", ".near", "gemini() { :; }\n", ".near:1", false},
		{"zsh", ".more", "alias gemini='gemini --sandbox'\n# gemini() { :; }\nmy-gemini() { :; }\n", "", true},
	} {
		files := map[string]string{".zshrc": source}
		files[c.file] = c.text
		scratch.Project(t, files)
		done, err := Recipe{}.Install("gemini", c.shell)
		must(t, err)
		rc, _ := os.ReadFile(Shell(c.shell).StartupFile(os.Getenv("HOME")))
		if steps := strings.Join(done.Steps, ""); strings.Contains(string(rc), opening) != c.added || !strings.Contains(steps, c.step) || (steps == "") != (c.step == "") {
			t.Errorf("%q gave %q and %q", c.text, steps, rc)
		}
	}
}
