package claude

import (
	"os"
	"testing"

	"effort/internal/client/install"
)

func TestTheUsersOwnSkillNamedEffortIsLeftAlone(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	if err := os.MkdirAll(pluginDir(), 0o700); err != nil {
		t.Fatal(err)
	}
	var done install.Result
	if err := removePlugin(&done); err != nil || len(done.Paths) > 0 || addPlugin(&done, "effort") == nil {
		t.Errorf("the user's folder was touched: %+v, %v", done, err)
	}
}
