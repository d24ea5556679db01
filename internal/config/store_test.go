package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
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
		cfg, err := Load(Input{Paths: PathsIn(t.TempDir()), Flags: map[string][]string{"store": {text}}})
		shown := fmt.Sprint(err)
		if err == nil {
			encoded, _ := json.Marshal(Store.Get(cfg))
			shown = fmt.Sprintf("%v %s", Store.Get(cfg), encoded)
		}
		if (err == nil) != valid || strings.Contains(shown, "hunter2") {
			t.Errorf("%s was shown as %s", text, shown)
		}
	}
}

func TestAVariableNamesOnlyAStoreOnThisMachine(t *testing.T) {
	for text, counts := range map[string]bool{
		"/data/effort.db":                           true,
		"postgres://me@127.0.0.1:5433/team":         true,
		"postgres://me@db.example/team":             false,
		"postgres://localhost/team?host=db.example": false,
		"postgres://localhost,db.example/team":      false,
	} {
		in := Input{Paths: PathsIn(t.TempDir()), Environ: []string{"EFFORT_STORE=" + text}}
		if cfg, err := Load(in); err != nil || (string(Store.Get(cfg)) == text) != counts || (cfg.Warnings == nil) != counts {
			t.Errorf("%s should count: %v; got %v", text, counts, err)
		}
		in.Trusted = []string{Store.Key}
		if cfg, err := Load(in); err != nil || string(Store.Get(cfg)) != text {
			t.Errorf("%s does not count where it is trusted: %v", text, err)
		}
	}
}
