//go:build unix

package cli

import (
	"cmp"
	"database/sql"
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
func (m *machine) withClients(scripts map[string]string) *machine {
	bin := m.t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			m.t.Fatal(err)
		}
	}
	m.t.Setenv("PATH", bin)
	m.t.Setenv("HOME", m.t.TempDir())
	for _, name := range []string{"XDG_CONFIG_HOME", "CODEX_HOME", "CODEX_CLI_PATH"} {
		m.t.Setenv(name, "")
	}
	m.t.Setenv("CLAUDE_CONFIG_DIR", m.t.TempDir())
	m.t.Setenv("CLAUDE_CODE_SIMPLE", "")
	m.t.Setenv("CLAUDE_CODE_SAFE_MODE", "")
	return m
}

func TestDoctorPassesAFreshMachineAndCreatesNothing(t *testing.T) {
	m := newMachine(t).withClients(nil)
	m.effort("doctor").has("no client to start", "the first run creates it", `embedded picks low`, "Found no problems")
	m.effort("doctor", "--json").has(`{"topic":"codex","state":"absent"`, `"problems":0`)
	if left, _ := os.ReadDir(filepath.Dir(m.paths.Data)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestDoctorChecksTheClientsDespiteABrokenConfig(t *testing.T) {
	m := newMachine(t).withClients(map[string]string{"claude": "echo '2.1.99 (Claude Code)'", "codex": "exit 3"})
	m.configure("\ntreshold = 1")
	m.exits(exitFailure, "doctor").has("config.toml:2", "2.1.99 at", "claude update", "exits with 3", "@openai/codex", "Found 2 problems")
}

func TestDoctorSaysWhyTheModWouldNotRun(t *testing.T) {
	m := newMachine(t).withClients(map[string]string{"claude": "echo " + claude.TestedVersion})
	m.effort("doctor").has("no setting or variable turns them off")
	t.Setenv("CLAUDE_CODE_SAFE_MODE", "1")
	m.exits(exitFailure, "doctor").has("CLAUDE_CODE_SAFE_MODE turns mods off", "Fix: unset it")
	t.Setenv("EFFORT_VIA", "proxy")

	m.effort("install", "claude")
	m.effort("doctor").has("not needed", "ok       plugin")
	if err := os.RemoveAll(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude")), "skills", "effort", "hooks")); err != nil {
		t.Fatal(err)
	}
	m.exits(exitFailure, "doctor").has("another version", "Fix: run `effort install claude` again")
}

func TestDoctorNamesTheModelsThatTheCatalogLacks(t *testing.T) {
	m := newMachine(t).withClients(nil)
	m.say(threadA, "low")
	novel := m.prompt(threadB, "low")
	novel.Model = "my-deployment"
	m.send(novel, cachedReply)
	m.effort("doctor").has(`[models."my-deployment"]`).lacks("gpt-6.1-sol")
	m.configure("[models.my-deployment]\nlike = 'gpt-6.1-sol'")
	m.effort("doctor", "--json").lacks(`"topic":"models"`)
}

func TestDoctorReportsADamagedStore(t *testing.T) {
	m := newMachine(t).withClients(nil)
	m.configure("")
	if err := os.WriteFile(m.paths.Store(), []byte("these are not the bytes of a database"), 0o600); err != nil {
		t.Fatal(err)
	}
	m.exits(exitFailure, "doctor").has("is damaged", "Fix: quit your agents")
}

func TestStatusAndDoctorFindAStoreThatCanBeReadButNotWritten(t *testing.T) {
	m := newMachine(t).withClients(nil)
	m.say(threadA, "low")
	db, err := sql.Open("sqlite", m.paths.Store()+"?_txlock=immediate&_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	lock, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Rollback()
	for _, command := range []string{"status", "doctor"} {
		m.exits(exitFailure, command).has("is locked by another process").lacks("healthy", "aside")
	}
}

func TestAGatewaysConfigLeadsToItsUsersStores(t *testing.T) {
	m := newMachine(t).withClients(nil)
	_, hash := config.NewToken()
	m.configure("[tokens]\nalice = '" + hash + "'")
	m.effort("report").has("add --user with alice")
	m.effort("log", "--user=alcie").has(`did you mean "alice"`)
	m.effort("status", "--user=Alice").lacks("--user", "no token")
	if err := os.WriteFile(filepath.Join(m.paths.Data, "effort.alice.db"), []byte("these are not the bytes of a database"), 0o600); err != nil {
		t.Fatal(err)
	}
	m.exits(exitFailure, "doctor").has("effort.alice.db is damaged")
}

func TestDoctorCallsTheClassifierOnlyWhenAsked(t *testing.T) {
	m := newMachine(t).withClients(nil)
	var calls atomic.Int32
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer service.Close()
	m.configure("classifier = 'systemone'\nsystemone_key = 'plainword'\nsystemone_url = '" + service.URL + "'")
	if m.effort("doctor").has("was sent nothing"); calls.Load() != 0 {
		t.Error("the service was called unasked")
	}
	m.exits(exitFailure, "doctor", "--ask").has("401", "Fix:").lacks("plainword")
}
