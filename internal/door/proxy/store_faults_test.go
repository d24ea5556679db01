package proxy

import (
	"bytes"
	"database/sql"
	"os"
	"strings"
	"testing"

	"effort/internal/config"
)

// lockStore takes the write lock, as another program would.
func (r *rig) lockStore() (unlock func()) {
	db, err := sql.Open("sqlite", config.PathsIn(r.home).Store()+"?_txlock=immediate&_pragma=busy_timeout(10000)")
	r.must(err)
	r.t.Cleanup(func() { db.Close() })
	lock, err := db.Begin()
	r.must(err)
	return func() { r.must(lock.Rollback()) }
}

func TestUnderALockTheUserGetsTheirLevelAndItIsStoredLater(t *testing.T) {
	for name, ask := range map[string]func(c *chat) (want string){
		"a hard prompt": func(c *chat) string { c.ask("high three", "high low high"); return "high low high" },
		"the bypass header": func(c *chat) string {
			c.ask("low three", "high low high", "X-Effort-Bypass", "true")
			return "high low high"
		},
		"a cue": func(c *chat) string {
			c.ask("low ultrathink", "high low xhigh")
			c.ask("low again", "high low xhigh high")
			return "high low xhigh high"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, Options{})
			c := r.chat(inBandModel)
			c.ask("high one", "high")
			c.ask("low two", "high low")
			unlock := r.lockStore()
			want := ask(&c)
			unlock()
			if sent := r.lastRecord().Sent.String(); sent != "high" {
				t.Errorf("the log says %s", sent)
			}
			r.restart()
			c.ask("high after a restart", want)
		})
	}
}

func TestUnderALockALevelSetByHandGoesOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	c := r.chat(inBandModel)
	c.ask("high one", "high")
	c.ask("low two", "high low")
	defer r.lockStore()()
	r.post("/v1/responses", strings.Replace(c.body("low three"), `"effort":"high"`, `"effort":"xhigh"`, 1))
	if got := strings.Join(r.last().InBand, " "); got != "low xhigh" {
		t.Errorf("the history says %q", got)
	}
}

func TestUnderALockNoLevelIsLowered(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	c := r.chat(inBandModel)
	c.ask("high one", "high")
	c.ask("medium two", "high medium")
	unlock := r.lockStore()
	c.ask("low three", "high medium")
	unlock()
	c.ask("low four", "high medium low")
}

func TestAnUnreadableStoreFailsNoRequestAndObeysTheUser(t *testing.T) {
	r := newRig(t, Options{})
	c := r.chat(inBandModel)
	c.ask("high one", "high")
	c.ask("medium two", "high medium")
	r.must(r.app.Store.Close())
	c.ask("low three", "high medium")
	c.ask("high four", "high medium high")

	r.home = t.TempDir()
	r.must(os.WriteFile(config.PathsIn(r.home).Store(), bytes.Repeat([]byte("corrupt "), 1000), 0o600))
	r.restart()
	c.ask("low five", "high")
	c.ask("low ultrathink", "high xhigh")
	c.ask("low seven", "high xhigh high")
}

func TestACueCountsWhileEarlierEditsCannotBeRead(t *testing.T) {
	r := newRig(t, Options{})
	c := r.chat(inBandModel)
	c.ask("high one", "high")
	c.ask("low two", "high low")
	r.restart()
	r.must(r.app.Store.Close())
	r.post("/v1/responses", c.body("low three"))
	if got := r.last().InBand; len(got) > 0 {
		t.Errorf("an automatic change was made: %q", got)
	}
	r.post("/v1/responses", c.body("low ultrathink"))
	if got := r.last(); got.Effective != "xhigh" {
		t.Errorf("the reply came at %s", got.Effective)
	}
}
