package solve

import (
	"os"
	"testing"

	"effort/internal/catalog"
	"effort/internal/config"
)

func TestRungsComeFromTheModelAndKeepToTheSeats(t *testing.T) {
	for _, c := range []struct{ model, settings, want string }{
		{"", "", "low,medium,high"},
		{"claude-opus-5", "", "low,medium,high"},
		{catalog.DefaultModel("claude"), "", "low,medium,high"},
		{catalog.DefaultModel("codex"), "", "low,medium,high"},
		{"gpt-6-luna", "", "high,max"},
		{"gpt-6.4-terra", "", "high,xhigh"},
		{"openai/gpt-5.6-luna", "", "high,max"},
		{"claude-opus-5", "[models.claude-opus-5]\nladder = ['medium', 'high', 'max']", "medium,high,max"},
		{"claude-opus-5", "ladder = 'Low, HIGH'", "low,high"},
		{"gpt-5.5", "ladder = 'low,max'", "low,xhigh"},
		{"claude-opus-5", "[seats.worker]\npin = 'medium'", "medium,medium,high"},
		{"claude-opus-5", "[seats.worker]\npin = 'high'", "high,high,high"},
		{"", "ladder = 'low,max'\n[seats.retry]\nceiling = 'high'", "low,high"},
		{"gpt-5.6-sol", "[seats.worker]\nmodel = 'gpt-5.6-terra'", "high,medium,high"},
	} {
		paths := config.PathsIn(t.TempDir())
		if err := os.WriteFile(paths.Config, []byte(c.settings), 0o600); err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load(config.Input{Paths: paths})
		if err != nil {
			t.Fatal(err)
		}
		r, err := newRoster(cfg, cfg.Catalog(), c.model)
		if got := r.rungs(r.workers[0]).String(); err != nil || got != c.want {
			t.Errorf("%s with %q: got %s, %v; want %s", c.model, c.settings, got, err, c.want)
		}
	}
}
