//go:build unix

package cli

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"effort/internal/client/claude"
	"effort/internal/config"
)

// withClients gives the machine a PATH that holds only these shell scripts, and folders of its own for the clients.
func (d *machine) withClients(scripts map[string]string) *machine {
	bin := d.t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			d.t.Fatal(err)
		}
	}
	d.t.Setenv("PATH", bin)
	d.t.Setenv("HOME", d.t.TempDir())
	for _, name := range []string{"XDG_CONFIG_HOME", "CODEX_HOME", "CODEX_CLI_PATH"} {
		d.t.Setenv(name, "")
	}
	d.t.Setenv("CLAUDE_CONFIG_DIR", d.t.TempDir())
	d.t.Setenv("CLAUDE_CODE_SIMPLE", "")
	d.t.Setenv("CLAUDE_CODE_SAFE_MODE", "")
	return d
}

func TestDoctorPassesAFreshMachineAndCreatesNothing(t *testing.T) {
	d := newMachine(t).withClients(nil)
	d.effort("doctor").has("no client to start", "the first run creates it", `embedded picks low`, "Problems: 0.")
	d.effort("doctor", "--json").has(`{"topic":"codex","state":"absent"`, `"problems":0`)
	if left, _ := os.ReadDir(filepath.Dir(d.paths.Data)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestDoctorChecksTheClientsDespiteABrokenConfig(t *testing.T) {
	d := newMachine(t).withClients(map[string]string{"claude": "echo '2.1.99 (Claude Code)'", "codex": "exit 3"})
	d.configure("\ntreshold = 1")
	d.exits(exitFailure, "doctor").has("config.toml:2", "2.1.99 at", "claude update", "exits with 3", "@openai/codex", "Problems: 2.")
}

func TestDoctorSaysWhyTheModWouldNotRun(t *testing.T) {
	d := newMachine(t).withClients(map[string]string{"claude": "echo " + claude.TestedVersion})
	d.effort("doctor").has("no setting or variable turns them off")
	t.Setenv("CLAUDE_CODE_SAFE_MODE", "1")
	d.exits(exitFailure, "doctor").has("CLAUDE_CODE_SAFE_MODE turns mods off", "Fix: unset it")
	t.Setenv("EFFORT_VIA", "proxy")

	d.effort("install", "claude")
	d.effort("doctor").has("not needed", "ok       plugin")
	if err := os.RemoveAll(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude")), "skills", "effort", "hooks")); err != nil {
		t.Fatal(err)
	}
	d.exits(exitFailure, "doctor").has("another version", "Fix: run `effort install claude` again")
}

func TestDoctorNamesTheModelsThatTheCatalogLacks(t *testing.T) {
	d := newMachine(t).withClients(nil)
	d.say(threadA, "low")
	novel := d.prompt(threadB, "low")
	novel.Model = "my-deployment"
	d.send(novel, cachedReply)
	d.effort("doctor").has(`[models."my-deployment"]`).lacks("gpt-6.1-sol")
	d.configure("[models.my-deployment]\nlike = 'gpt-6.1-sol'")
	d.effort("doctor", "--json").lacks(`"topic":"models"`)
}

func TestDoctorReportsADamagedStore(t *testing.T) {
	d := newMachine(t).withClients(nil)
	d.configure("")
	if err := os.WriteFile(d.paths.Store(), []byte("these are not the bytes of a database"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.exits(exitFailure, "doctor").has("is damaged", "Fix: quit your agents")
}

func TestAGatewaysConfigLeadsToItsUsersStores(t *testing.T) {
	d := newMachine(t).withClients(nil)
	_, hash := config.NewToken()
	d.configure("[tokens]\nalice = '" + hash + "'")
	d.effort("report").has("add --user with alice")
	d.effort("log", "--user=alcie").has(`did you mean "alice"`)
	d.effort("status", "--user=Alice").lacks("--user", "no token")
	if err := os.WriteFile(filepath.Join(d.paths.Data, "effort.alice.db"), []byte("these are not the bytes of a database"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.exits(exitFailure, "doctor").has("effort.alice.db is damaged")
}

func TestDoctorCallsTheClassifierOnlyWhenAsked(t *testing.T) {
	d := newMachine(t).withClients(nil)
	var calls atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer service.Close()
	d.configure("classifier = 'systemone'\nsystemone_key = 'plainword'\nsystemone_url = '" + service.URL + "'")
	if d.effort("doctor").has("was sent nothing"); calls.Load() != 0 {
		t.Error("the service was called unasked")
	}
	d.exits(exitFailure, "doctor", "--ask").has("401", "Fix:").lacks("plainword")
}
