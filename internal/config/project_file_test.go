package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"effort/internal/testkit/scratch"
)

func inProjectWith(t *testing.T, files map[string]string) Input {
	t.Helper()
	scratch.Project(t, files)
	return Input{Paths: PathsIn(os.Getenv("HOME")), Dir: filepath.Join(os.Getenv("HOME"), "project")}
}

func TestTheNearestFileUpToTheGitRootCounts(t *testing.T) {
	in := inProjectWith(t, map[string]string{
		".effort.toml": "floor = 'xhigh'", "project/.effort.toml": "floor = 'low'", "project/a/b/c": "",
		"project/web/.effort.toml": "\ufeffFloor = 'HIGH'\r\n", "project/web/src/c": "", "project/vendored/.git": "",
		"loose/.effort.toml": "floor = 'medium'", "loose/below/c": "",
	})
	for dir, want := range map[string]string{
		"project/a/b": "low", "project/web/src": "high", "project/vendored": "", "loose": "medium", "loose/below": "", "gone": "low",
	} {
		c, err := mustLoad(t, in).In(filepath.Join(os.Getenv("HOME"), dir))
		if err != nil || Floor.Get(c).String() != want {
			t.Errorf("in %s: got %v, %v, want the floor %q", dir, c.Origin("floor"), err, want)
		}
	}
}

func TestAProjectsFileLiesBetweenTheUsersAndAVariable(t *testing.T) {
	in := inProjectWith(t, map[string]string{
		"config.toml": "goal = 'quality'\nfloor = 'low'\n[routes.skills]\nreview = 'plan'\nship = 'plan'\n",
		"project/.effort.toml": "goal = 'save'\nfloor = 'medium'\nmode = 'enforce'\ncheck = 'make'\nstore = 'a.db'\nsystemone_key = 'k'\ngaol = 1\n" +
			"[upstream]\nopenai = 'http://127.0.0.1:9'\n[phases]\nquick = 'low'\n[routes.skills]\nship = 'quick'\n",
	})
	in.Environ, in.Trusted = []string{"EFFORT_FLOOR=high"}, []string{"store"}
	c, file := mustLoad(t, in), filepath.Join(in.Dir, ProjectFile)
	if Goal.Get(c) != "save" || c.Origin("goal").String() != file+":1" || Floor.Get(c).String() != "high" {
		t.Errorf("got %+v, with the goal from %s", c.Policy(), c.Origin("goal"))
	}
	for _, key := range []string{"mode", "check", "store", "systemone_key", "upstream", "gaol"} {
		if c.Origin(key).Name != "" || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], key) {
			t.Errorf("%s is from %s, with the warnings %q", key, c.Origin(key), c.Warnings)
		}
	}
	routes := slices.DeleteFunc(c.List(), func(row Listed) bool { return !strings.HasPrefix(row.Key, "routes") })
	if len(routes) != 2 || routes[0].Origin.Name != in.Paths.Config || routes[1].Value != "quick" || routes[1].Origin.Name != file {
		t.Errorf("the routes are listed as %v", routes)
	}
	if got, want := c.ProjectNotices(), file+": goal = save, routes, phases"; len(got) != 1 || !strings.HasSuffix(got[0], want) {
		t.Errorf("the user is told %q", got)
	}
}

func TestAMistakeInAProjectsFileIsNamedAndStopsNothing(t *testing.T) {
	for text, keepsLadder := range map[string]bool{
		"goal = 'cheap'": true, "floor = 'xhigh'": true, "ceiling = 'low'": true, "routes = 3": true,
		"[routes.skills]\na = 'plan'\nb = 'none'": true, "[phases.deep]\nmodel = 'unheard-of'": true, "goal = save": false,
	} {
		c := mustLoad(t, inProjectWith(t, map[string]string{
			"config.toml": "goal = 'quality'\nfloor = 'medium'\nceiling = 'high'", "project/.effort.toml": "ladder = 'low,high'\n" + text,
		}))
		if Goal.Get(c) != "quality" || Floor.Get(c).String() != "medium" || Ceiling.Get(c).String() != "high" || (Ladder.Get(c) != nil) != keepsLadder ||
			len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], ProjectFile+":") {
			t.Errorf("%q: got %+v and %q", text, c.Policy(), c.Warnings)
		}
	}
}
