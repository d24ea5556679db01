package launch

import (
	"testing"

	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/router/level"
)

func TestTheBillNoticeKnowsClaudesLevelBeforeItStarts(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	t.Setenv("CLAUDE_CODE_EFFORT_LEVEL", "")
	t.Setenv("ANTHROPIC_MODEL", "")
	cfg, err := config.Load(config.Input{Paths: config.PathsIn(t.TempDir())})
	if err != nil {
		t.Fatal(err)
	}
	a, err := app.Open(cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()

	saved := `--settings={"effortLevel":"low","modelSettings":{"` + catalog.DefaultModel("claude") + `":{"effortLevel":"xhigh"}}}`
	for _, c := range []struct {
		args claudeArgs
		want level.Level
	}{
		{nil, level.Medium},
		{claudeArgs{"--model", "sonnet[1m]"}, level.Medium},
		{claudeArgs{"--model", "claude-opus-5"}, level.High},
		{claudeArgs{"--model", "unheard-of"}, level.Unset},
		{claudeArgs{saved}, level.XHigh},
		{claudeArgs{saved, "--model", "fable"}, level.Low},
		{claudeArgs{saved, "--effort", "high"}, level.Unset},
	} {
		if got := claudeUsual(&Run{App: a}, c.args, readClaudeLayers(c.args)); got != c.want {
			t.Errorf("%v: got %q, want %q", c.args, got, c.want)
		}
	}
}
