//go:build unix

package main

import (
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite"

	"effort/internal/testkit/pgtest"
)

var releaseBinary = flag.String("release", "", "a released `binary` for TestRecordRelease to record; needs sqlite3 and pg_dump")

// What the release recorded on each kind of store.
const (
	onSQLite   = "testdata/d420ff9/release.json.gz"
	onPostgres = "testdata/d420ff9/postgres.json.gz"
)

// A release is what a released binary stored and printed in the scenario.
type release struct {
	Store         string // an SQL dump
	Config        string
	Token, Tokens string // an access token, and the table of the config that lets it in
	Scenario      outputs
	Stored        outputs // what it printed for the commands of storedValues
	// History is a conversation as its client keeps it, and Sent is its last request as the provider got it.
	History, Sent []any
}

// storedValues names, for each command, the parts of its output that do not depend on the day that it runs.
var storedValues = map[string]string{
	"log --json":                           "@this",
	"why -c routed --json":                 "@this",
	"route -c held --json":                 "conversation",
	"status --since 2026-01-01 --json":     "{classifier,totals}",
	"report --since 2026-01-01 --json":     `{cache,held,ladder,period,"sent":levels.sent,"wanted":levels.wanted}`,
	"skills log --since 2026-01-01 --json": "@this",
	"eval score --json":                    "labelled",
}

func TestRecordRelease(t *testing.T) {
	if *releaseBinary == "" {
		t.Skip("-release is not set")
	}
	t.Run("sqlite", func(t *testing.T) {
		w := newWorld(t, *releaseBinary)
		sqlite := func(command string) string {
			return string(must(exec.Command("sqlite3", w.path("effort/effort.db"), command).Output()))
		}
		w.record(onSQLite, func() string {
			dump := sqlite(".dump")
			for _, pragma := range []string{"user_version", "application_id", "journal_mode"} {
				dump += fmt.Sprintf("PRAGMA %s = %s;\n", pragma, strings.TrimSpace(sqlite("PRAGMA "+pragma)))
			}
			return dump
		})
	})
	t.Run("postgres", func(t *testing.T) {
		w := newWorld(t, *releaseBinary)
		w.store = pgtest.New(t).URL()
		w.record(onPostgres, func() string {
			dump := must(exec.Command("pg_dump", "--inserts", "--no-owner", w.store).Output())
			return string(psqlCommand.ReplaceAll(dump, nil))
		})
	})
}

var psqlCommand = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

func (w *world) record(path string, dump func() string) {
	out, history := w.fill()
	requests := w.provider.Requests()
	portable := strings.NewReplacer(w.root, "/scratch").Replace
	r := release{Config: scenarioConfig, History: history, Sent: requests[len(requests)-1].Get("messages").Value().([]any), Stored: outputs{}}
	for command := range storedValues {
		r.Stored[command] = portable(w.run(strings.Fields(command)...))
	}
	r.Store = portable(dump())
	w.inspect(out)
	r.Token = gjson.Get(out["token"], "token").Str
	r.Tokens = fmt.Sprintf("[tokens]\nalice = %q\n", gjson.Get(out["token"], "hash").Str)
	r.Scenario = w.normalised(out)

	file := must(os.Create(path))
	packed := gzip.NewWriter(file)
	check(json.NewEncoder(packed).Encode(r))
	check(packed.Close())
	check(file.Close())
}

func loadRelease(path string) (r release) {
	file := must(os.Open(path))
	defer file.Close()
	check(json.NewDecoder(must(gzip.NewReader(file))).Decode(&r))
	return r
}

// upgraded is a world with the release's files and today's binary. The config's keep_days keeps the records.
func upgraded(t *testing.T, r release) *world {
	w := newWorld(t, must(build()))
	w.write("effort/config.toml", r.Config)
	db := must(sql.Open("sqlite", w.path("effort/effort.db")))
	must(db.Exec(r.Store))
	check(db.Close())
	return w
}

var listedFlag = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+) `)

func TestTheReleasesInterfaceIsKept(t *testing.T) {
	now := todaysOutputs(t)
	for name, old := range loadRelease(onSQLite).Scenario {
		var lost []string
		switch {
		case name == "metrics":
			for line := range strings.Lines(old) {
				if !strings.Contains("\n"+now[name], "\n"+line) {
					lost = append(lost, line)
				}
			}
		case isJSON(name):
			fields := fieldsOf(now[name])
			for field := range fieldsOf(old) {
				if !fields[field] {
					lost = append(lost, field)
				}
			}
		default:
			// A flag may leave the help, as long as it is still taken.
			for _, listed := range listedFlag.FindAllStringSubmatch(old, -1) {
				for _, flag := range listed[1:] {
					if strings.Contains(parseMistake(t, strings.TrimPrefix(name, "help/")+" "+flag), "unknown") {
						lost = append(lost, flag)
					}
				}
			}
		}
		if name == "config" {
			keys := regexp.MustCompile(`"key": "\w+"`).FindAllString(old, -1)
			for _, key := range keys {
				if !strings.Contains(now[name], key) {
					lost = append(lost, key)
				}
			}
			if len(keys) == 0 {
				t.Error("the release's settings were not found")
			}
		}
		if len(lost) > 0 {
			t.Errorf("%s has lost %q", name, lost)
		}
	}
}

// fieldsOf returns the path and type of every value that is not null.
func fieldsOf(text string) map[string]bool {
	fields := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case nil:
			return
		case object:
			for key, field := range v {
				walk(path+"."+key, field)
			}
		case []any:
			for _, item := range v {
				walk(path+"[]", item)
			}
		}
		fields[fmt.Sprintf("%s %T", path, value)] = true
	}
	walk("", decode(text))
	return fields
}

func TestTheReleasesStoreOpensWhole(t *testing.T) {
	t.Parallel()
	r := loadRelease(onSQLite)
	wantStoredValues(t, upgraded(t, r), r)
}

func TestTheReleasesPostgresStoreOpensWholeAndResumes(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t)
	r, w := loadRelease(onPostgres), newWorld(t, must(build()))
	w.store = server.URL()
	w.write("effort/config.toml", r.Config)
	db := must(sql.Open("pgx", w.store))
	must(db.Exec(r.Store))
	check(db.Close())
	wantStoredValues(t, w, r)
	wantResumed(t, w, r)
}

func wantStoredValues(t *testing.T, w *world, r release) {
	for command, parts := range storedValues {
		pick := func(text string) (picked []any) {
			gjson.ForEachLine(text, func(line gjson.Result) bool {
				picked = append(picked, line.Get(parts).Value())
				return true
			})
			return picked
		}
		now := strings.ReplaceAll(w.run(strings.Fields(command)...), w.root, "/scratch")
		wantWithin(t, command+": ", pick(r.Stored[command]), pick(now))
	}
	if route := w.run("route", "-c", "held"); !strings.Contains(route, "xhigh") {
		t.Errorf("the route to xhigh is lost: %s", route)
	}
	if mode := w.run("why", "-c", "limited", "--json"); gjson.Get(mode, "conversation.mode").Str != "off" {
		t.Errorf("the conversation's mode is lost: %s", mode)
	}
}

// wantWithin compares two values, of which the new one may have more fields.
func wantWithin(t *testing.T, path string, old, now any) {
	oldFields, isObject := old.(object)
	oldItems, _ := old.([]any)
	fields, _ := now.(object)
	items, _ := now.([]any)
	switch {
	case isObject:
		for key, field := range oldFields {
			wantWithin(t, path+"."+key, field, fields[key])
		}
	case len(oldItems) > 0 && len(oldItems) == len(items):
		for i, item := range oldItems {
			wantWithin(t, fmt.Sprintf("%s[%d]", path, i), item, items[i])
		}
	case !reflect.DeepEqual(old, now):
		t.Errorf("%s was %v, and is %v", path, old, now)
	}
}

func TestTheReleasesConversationResumesWithItsEdits(t *testing.T) {
	t.Parallel()
	r := loadRelease(onSQLite)
	wantResumed(t, upgraded(t, r), r)
}

func wantResumed(t *testing.T, w *world, r release) {
	server := w.serve()
	defer server.stop()
	server.say(r.History, chore)

	request := w.provider.Requests()[0]
	sent := request.Get("messages").Value().([]any)
	if len(r.Sent) < len(r.History) || len(sent) < len(r.Sent) || !reflect.DeepEqual(sent[:len(r.Sent)], r.Sent) || request.Effective != "low" {
		t.Errorf("the release sent %v\nand the next turn, at %s, has %v", r.Sent, request.Effective, sent)
	}
}

func TestTheReleasesTokenLetsItsUserIn(t *testing.T) {
	t.Parallel()
	r := loadRelease(onSQLite)
	w := upgraded(t, r)
	w.write("effort/config.toml", r.Config+r.Tokens)
	server := w.serve("--drain-delay", "0s")
	defer server.stop()
	refused, err := server.client.Post(server.origin+"/v1/steps", "application/json", strings.NewReader("{}"))
	check(err)
	if refused.Body.Close(); refused.StatusCode != http.StatusForbidden {
		t.Errorf("with no token: status %d", refused.StatusCode)
	}
	server.header.Set("X-Effort-Token", r.Token)
	server.step("c", object{"text": chore}, object{})
}
