package config

import (
	"os"
	"path/filepath"
	"testing"

	"effort/internal/router/policy"
)

func TestSetKeepsCommentsAndLayout(t *testing.T) {
	for before, want := range map[string]string{
		"":        "mode = \"enforce\"\n",
		"# notes": "# notes\nmode = \"enforce\"",
		"# why\n  Mode  =  'off'  # for now\ngoal = 'save'\n":   "# why\n  Mode  =  \"enforce\"  # for now\ngoal = 'save'\n",
		"\"mode\" = '''\noff'''\n":                              "\"mode\" = \"enforce\"\n",
		"mode = 'enfroce'":                                      "mode = \"enforce\"",
		"# mode = 'off'\r\ngoal = 'save' # cheap\r\n\r\n":       "# mode = 'off'\r\ngoal = 'save' # cheap\r\nmode = \"enforce\"\r\n\r\n",
		"upstream = [\n 'openai=http://a',\n]":                  "upstream = [\n 'openai=http://a',\n]\nmode = \"enforce\"",
		"# top\n\n# gateway\n[upstream]\nopenai = 'http://a'\n": "# top\n\nmode = \"enforce\"\n# gateway\n[upstream]\nopenai = 'http://a'\n",
	} {
		path := withFile(t, before).Paths.Config
		err := Set(path, "mode", "enforce")
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%q:\n got %q, %v\nwant %q", before, got, err, want)
		}
	}
}

func TestSetLeavesTheFileAloneUnlessTheResultIsValid(t *testing.T) {
	for _, test := range []struct{ before, key, value string }{
		{"mode = 'off'", "mode", "on\"\ngoal = \"save"},
		{"mode = 'off'", "mood", "enforce"},
		{"goal = save", "mode", "enforce"},
		{"ceiling = 'low'", "floor", "high"},
	} {
		path := withFile(t, test.before).Paths.Config
		err := Set(path, test.key, test.value)
		if got, _ := os.ReadFile(path); err == nil || string(got) != test.before {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}

func TestSetCreatesTheFileAndWritesThroughALink(t *testing.T) {
	in := Input{Paths: PathsIn(filepath.Join(t.TempDir(), "new"))}
	if err := Set(in.Paths.Config, "goal", "save"); err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(t.TempDir(), "link.toml")
	if err := os.Symlink(in.Paths.Config, link); err != nil {
		t.Skip(err)
	}
	if err := Set(link, "mode", "off"); err != nil {
		t.Fatal(err)
	}
	if c := mustLoad(t, in); Mode.Get(c) != policy.Off || Goal.Get(c) != policy.Save {
		t.Errorf("got %+v", c.Policy())
	}
}
