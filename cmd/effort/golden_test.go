//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

var today struct {
	sync.Once
	outputs outputs
}

// todaysOutputs runs the scenario once for all tests.
func todaysOutputs(t *testing.T) outputs {
	today.Do(func() {
		w := newWorld(t, must(build()))
		out, _ := w.fill()
		w.inspect(out)
		if !t.Failed() {
			today.outputs = w.normalised(out)
		}
	})
	if today.outputs == nil {
		t.Fatal("the scenario failed")
	}
	return today.outputs
}

func TestGolden(t *testing.T) {
	const dir = "testdata/golden"
	out, files := todaysOutputs(t), map[string]bool{}
	if *update {
		check(os.RemoveAll(dir))
		check(os.MkdirAll(dir+"/help", 0o755))
	}
	for name, got := range out {
		if command, is := strings.CutPrefix(name, "help/effort "); is && strings.Contains(got, "  --json ") && out[command] == "" {
			t.Errorf("effort %s has --json and no golden file: add it to the scenario", command)
		}
		file := filepath.Join(dir, strings.ReplaceAll(name, " ", "-")+".txt")
		files[file] = true
		if *update {
			check(os.WriteFile(file, []byte(got), 0o644))
		}
		if want, _ := os.ReadFile(file); string(want) != got {
			t.Errorf("if this is meant, run `go test ./cmd/effort -run Golden -update`:\n%s", diff.Diff(file, want, "now", []byte(got)))
		}
	}
	check(filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !files[file] {
			t.Errorf("nothing prints %s any more", file)
		}
		return err
	}))
}

func isJSON(name string) bool { return name != "metrics" && !strings.HasPrefix(name, "help/") }

// normalised indents the JSON, sorts its keys, and replaces what differs from run to run by a value of the same type.
func (w *world) normalised(out outputs) outputs {
	result := outputs{}
	for name, text := range out {
		text = strings.NewReplacer(w.binary, "/bin/effort", w.root, "/scratch", strings.TrimPrefix(w.provider.URL, "http://"), "127.0.0.1:1").Replace(text)
		if isJSON(name) && name != "openapi" {
			var indented strings.Builder
			encoder := json.NewEncoder(&indented)
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			for _, value := range decode(text) {
				if name == "doctor" {
					forgetCatalogAge(value.(object))
				}
				check(encoder.Encode(steady(name, "", value)))
			}
			text = indented.String()
		}
		result[name] = text
	}
	return result
}

var (
	timestamp   = regexp.MustCompile(`20\d\d-\d\d-\d\dT[\d:.]+Z`)
	date        = regexp.MustCompile(`^20\d\d-\d\d-\d\d$`)
	randomID    = regexp.MustCompile(`^[0-9A-Za-z_-]{16,}$`)
	durationKey = regexp.MustCompile(`(^|_)(ms|seconds)$`)
)

func steady(name, key string, value any) any {
	switch v := value.(type) {
	case object:
		if key == "time_ratio" {
			v["value"] = 1.0
		}
		if key == "saving_seconds" {
			v["low"], v["high"] = 0.0, 0.0
		}
		for key, field := range v {
			v[key] = steady(name, key, field)
		}
	case []any:
		for i, item := range v {
			v[i] = steady(name, key, item)
		}
	case float64:
		if name != "audit" && durationKey.MatchString(key) {
			return 0
		}
		// The last digits of a sum depend on its order, and on the processor.
		return float32(v)
	case string:
		switch {
		case name == "audit":
		case name == "report" && date.MatchString(v):
			return "DAY"
		case name == "token" && key != "name" && key != "user":
			return "RANDOM"
		case slices.Contains([]string{"id", "record", "run", "parent_turn", "corrects"}, key) && randomID.MatchString(v):
			return "ID"
		default:
			return timestamp.ReplaceAllString(v, "TIME")
		}
	}
	return value
}

// forgetCatalogAge takes out the finding that turns into a warning as the catalog ages.
func forgetCatalogAge(doctor object) {
	doctor["findings"] = slices.DeleteFunc(doctor["findings"].([]any), func(item any) bool {
		finding := item.(object)
		if finding["topic"] == "catalog" && finding["state"] == "warning" {
			doctor["warnings"] = doctor["warnings"].(float64) - 1
		}
		return finding["topic"] == "catalog"
	})
}
