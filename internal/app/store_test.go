package app

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"effort/internal/config"
)

func TestTheStoreSettingNeverShowsItsPassword(t *testing.T) {
	for text, valid := range map[string]bool{
		"postgres://me:hunter2@db:5432/team":       true,
		"postgresql://db/team?password=hunter2":    true,
		"postgres://me:1/hunter2@db/team":          false,
		"postgres://me:1?hunter2@db/team":          false,
		"postgres://me:hunter2#@db/team":           false,
		"mysql://me:hunter2@db/team":               false,
		"host=db dbname=team password=hunter2 a=b": false,
	} {
		cfg, err := config.Load(config.Input{Paths: config.PathsIn(t.TempDir()), Flags: map[string][]string{"store": {text}}})
		shown := fmt.Sprint(err)
		if err == nil {
			encoded, _ := json.Marshal(cfg.Value("store"))
			shown = fmt.Sprintf("%v %s", cfg.Value("store"), encoded)
		}
		if (err == nil) != valid || strings.Contains(shown, "hunter2") {
			t.Errorf("%s was shown as %s", text, shown)
		}
	}
}
