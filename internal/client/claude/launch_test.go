package claude

import (
	"testing"

	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/client/launch"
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
	a := app.Open(cfg, nil)
	defer a.Close()

	saved := `--settings={"effortLevel":"low","modelSettings":{"` + catalog.DefaultModel("claude") + `":{"effortLevel":"xhigh"}}}`
	for _, c := range []struct {
		args launch.Args
		want level.Level
	}{
		{nil, level.Medium},
		{launch.Args{"--model", "sonnet[1m]"}, level.Medium},
		{launch.Args{"--model", "claude-opus-5"}, level.High},
		{launch.Args{"--model", "unheard-of"}, level.Unset},
		{launch.Args{saved}, level.XHigh},
		{launch.Args{saved, "--model", "fable"}, level.Low},
		{launch.Args{saved, "--effort", "high"}, level.Unset},
	} {
		if got := usualLevel(&launch.Run{App: a, Args: c.args}, readLayers(c.args)); got != c.want {
			t.Errorf("%v: got %q, want %q", c.args, got, c.want)
		}
	}
}
