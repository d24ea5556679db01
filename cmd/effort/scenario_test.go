//go:build unix

package main

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/testkit/gittest"
)

const (
	chore = "commit this"
	hard  = "find out why the worker pool deadlocks under load, and fix the race between the lease renewal and shutdown"
	opus  = "claude-opus-5-5"

	scenarioConfig = "mode = \"enforce\"\nkeep_days = 0\nshift_budget = 0.01\nskills = \"inject\"\nskills_hold_back = 0\n"

	// fakeClaude does the task at its second attempt.
	fakeClaude = `#!/bin/sh
case "$*" in *--version*) echo "2.1.300 (Claude Code)"; exit;; esac
while read -r line; do :; done
test -f tried && : > fixed
: > tried
echo '{"type":"system","subtype":"init","session_id":"solved","model":"claude-opus-5-5"}'
echo '{"type":"assistant","message":{"id":"m'$$'","model":"claude-opus-5-5","usage":{"input_tokens":1000,"output_tokens":500}}}'
echo '{"type":"result","subtype":"success","result":"Done."}'
`
)

// outputs holds what was printed, by the command's words and, after a dot, the name of the case.
type outputs map[string]string

// fill gives every table of the store some rows. It returns what was printed on the way, and the history of the
// conversation that went through the proxy.
func (w *world) fill() (outputs, []any) {
	out := outputs{}
	w.write("effort/config.toml", scenarioConfig)
	w.write("home/.claude/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Merge, split and fill PDF files. Use when the user wants to combine PDFs.\n---\n")
	w.write("home/.claude/skills/release/SKILL.md", "---\nname: release\ndescription: Tag a release and write its changelog.\n---\n")

	shadow := w.serve("--mode", "shadow")
	shadow.step("shadowed", object{"text": chore}, object{"usage": usage(9000, 0)})
	shadow.stop()

	server := w.serve()
	history := server.say(server.say(nil, chore), hard)
	out["api.step"], out["api.outcome"] = server.step("routed", object{"text": chore}, object{"usage": usage(9000, 0)})
	server.step("routed", object{"text": hard}, object{"usage": usage(300, 9000)})
	failed := object{"name": "Bash", "result": "failed"}
	server.step("routed", object{"kind": "continuation", "tools": []any{failed, failed, failed}}, object{"usage": usage(200, 9300)})
	server.step("routed", object{"loop": "subagent", "agent": "helper", "agent_type": "Explore", "text": "list the callers"}, object{"usage": usage(4000, 0)})
	server.step("routed", object{"loop": "side", "text": "write a title"}, object{"usage": usage(0, 0)})
	server.step("routed", object{"text": "push it"}, object{"usage": usage(9900, 0)}) // a miss
	const topLevel = "claude-sonnet-4-6"
	server.step("held", object{"text": hard, "model": topLevel}, object{"usage": usage(90000, 0)})
	server.step("held", object{"text": chore, "model": topLevel}, object{"usage": usage(100, 90000)})
	limits := []any{object{"window": "5h", "used_percent": 97, "resets_at": time.Now().Add(150 * time.Minute).UTC()}}
	server.step("limited", object{"text": chore, "account": "plan"}, object{"usage": usage(5000, 0), "rate_limits": limits})
	server.step("limited", object{"text": hard, "account": "plan"}, object{"status": 429, "rate_limits": limits})
	out["metrics"], out["openapi"] = metricNames(server.call("/metrics", nil)), server.call("/v1/openapi.json", nil)
	server.stop()

	out["why"] = w.run("why", "-c", "routed", "--json")
	out["why.held"] = w.run("why", "-c", "held", "--json")
	out["wrong"] = w.run("wrong", "high", "-c", "routed", "--json")
	out["route"] = w.run("route", "xhigh", "-c", "held", "--json")
	out["route.show"] = w.run("route", "-c", "held", "--json")
	out["mode.conversation"] = w.run("mode", "off", "-c", "limited", "--json")
	w.useSkills()
	w.write("bin/claude", fakeClaude)
	out["solve"] = w.run("solve", "--json", "--upstream", "anthropic="+w.provider.URL, "--check", "test -f fixed", "--ladder", "low,high", "claude", "fix it")
	check(os.Remove(w.path("bin/claude")))
	return out, history
}

// inspect adds the output of the other commands.
func (w *world) inspect(out outputs) {
	transcripts := w.path("transcripts")
	check(os.CopyFS(transcripts, os.DirFS("testdata/transcripts")))
	source := w.write("api.json", `{"anthropic":{"models":{"claude-opus-9":{"id":"claude-opus-9","release_date":"2026-12-26","last_updated":"2026-12-26",
		"tool_call":true,"reasoning":true,"cost":{"input":5,"output":25,"cache_read":0.5,"cache_write":6.25},"limit":{"context":1000000,"output":128000}}}}}`)
	const batch = `{"prompt":"combine these PDF files"}` + "\n" + `{"prompt":"yes","previous_answer":"Shall I redesign the lock order?"}` + "\n"
	out["pick.batch"] = w.pipe(batch, "pick", "--batch")
	out["skills suggest.batch"] = w.pipe(batch, "skills", "suggest", "--batch")
	commands := w.run("--help")
	for _, c := range [][]string{
		{"log"}, {"status"}, {"report"}, {"doctor"}, {"config"}, {"config.key", "shift_budget"}, {"mode"}, {"goal"}, {"pick", hard},
		{"audit", transcripts}, {"models", opus}, {"models.assumed", "claude-opus-5-9"}, {"token", "alice"},
		{"skills list"}, {"skills suggest", "combine these PDF files"}, {"skills log"}, {"skills report"},
		{"install", "claude"}, {"uninstall", "claude"}, {"install.codex", "codex", "--shell", "bash"}, {"uninstall.codex", "codex"},
		{"setup", "--dry-run"},
		{"eval ladder", "--ladder", "low,high", w.write("trials.jsonl", trials())}, {"eval sample", w.turns()},
		{"eval label", "--by", `while read -r line; do :; done; echo xhigh`}, {"eval score"}, {"eval tune"}, {"eval tune.reset", "--reset"},
		{"models update", source},
	} {
		command, _, _ := strings.Cut(c[0], ".")
		if !strings.Contains(commands, "  "+strings.Fields(command)[0]+" ") {
			continue // an older release
		}
		if args := append(strings.Fields(command), c[1:]...); command == "eval label" {
			w.run(args...)
		} else {
			out[c[0]] = w.run(append(args, "--json")...)
		}
	}

	if strings.Contains(commands, "  bench ") {
		w.useBench(out)
	}

	var seen strings.Builder
	watch := w.command("watch", "--json")
	watch.Stdout = &seen
	_, stop := w.start(watch, watch.StderrPipe)
	server := w.serve()
	server.step("watched", object{"text": chore}, object{"usage": usage(9000, 0)})
	server.stop()
	stop()
	// Whether a poll fell between the step and its outcome is chance, so only the decision is kept.
	out["watch"] = gjson.Get(seen.String(), "{id,time,conversation,kind,turn,model,prompt,wanted,sent,delivery,reason}").Raw
	maps.Copy(out, w.help(nil))
	for _, hidden := range []string{"attach", "hook", "version"} {
		maps.Copy(out, w.help([]string{hidden}))
	}
}

var listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`)

// help returns the help of a command and of all that it lists.
func (w *world) help(command []string) outputs {
	text := w.run(append(slices.Clone(command), "--help")...)
	name := strings.Join(append([]string{"effort"}, command...), " ")
	if !strings.Contains(text, "  "+name) {
		return nil // an older release, which lacks the command
	}
	out := outputs{"help/" + name: text}
	if _, list, found := strings.Cut(text, name+" [command]\n"); found {
		for _, match := range listedCommand.FindAllStringSubmatch(list, -1) {
			if match[1] != "effort" {
				maps.Copy(out, w.help(append(slices.Clone(command), match[1])))
			}
		}
	}
	return out
}

func usage(written, read int) object {
	return object{"input": 12, "cache_write": written, "cache_read": read, "output": 150, "reasoning": 40}
}

// step posts a step and its outcome to the decision API.
func (e endpoint) step(conversation string, fields, outcome object) (answer, receipt string) {
	step := object{"conversation": conversation, "client": "harness", "dir": "/project", "kind": "prompt", "model": opus, "client_level": "medium"}
	maps.Copy(step, fields)
	if outcome["status"] == nil {
		outcome["status"] = http.StatusOK
	}
	answer = e.call("/v1/steps", step)
	return answer, e.call("/v1/steps/"+gjson.Get(answer, "id").Str+"/outcome", outcome)
}

// say sends a turn through the proxy, and returns the history as its client keeps it.
func (e endpoint) say(history []any, prompt string) []any {
	e.header = e.header.Clone()
	e.header.Set("X-Api-Key", "dummy")
	e.header.Set("Anthropic-Version", "2023-06-01")
	e.header.Set("X-Claude-Code-Session-Id", "proxied")
	history = append(history, object{"role": "user", "content": []any{object{"type": "text", "text": prompt}}})
	reply := e.call("/v1/messages", object{
		"model": opus, "max_tokens": 32000, "system": strings.Repeat("You are a coding agent. ", 400), "messages": history,
		"thinking": object{"type": "adaptive"}, "output_config": object{"effort": "medium"}, "cache_control": object{"type": "ephemeral"},
		"tools": []any{object{"name": "Bash", "input_schema": object{"type": "object"}}},
	})
	return append(history, object{"role": "assistant", "content": gjson.Get(reply, "content").Value()})
}

// useSkills does what Claude Code's plugin does when a hint is given and taken.
func (w *world) useSkills() {
	cmd := w.command("attach")
	greeting, stop := w.start(cmd, cmd.StdoutPipe)
	defer stop()
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", gjson.Get(greeting, "socket").Str)
	}
	plugin := endpoint{w.t, "http://localhost", &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}, http.Header{}, nil}
	plugin.call("/v1/skills/prompts", object{"conversation": "routed", "dir": w.path("project"), "text": "combine these PDF files", "typed": true})
	plugin.call("/v1/skills/calls", object{"conversation": "routed", "dir": w.path("project"), "skill": "pdf"})
}

// turns writes enough transcripts to tune on, and returns their folder.
func (w *world) turns() (dir string) {
	const rows = `{"type":"user","sessionId":"s%[1]d","uuid":"u%[1]d","timestamp":"2026-12-01T10:00:00Z","message":{"role":"user","content":%[2]q}}
{"type":"assistant","sessionId":"s%[1]d","uuid":"a%[1]d","requestId":"r%[1]d","timestamp":"2026-12-01T10:00:05Z","message":{"id":"m%[1]d","role":"assistant","model":"claude-opus-5-5","content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":9,"output_tokens":9}}}
`
	for i, verb := range strings.Fields("update change adjust edit extend tweak patch revise") {
		for j, subject := range strings.Fields("code page job form text") {
			dir = filepath.Dir(w.write(fmt.Sprintf("turns/s%d%d.jsonl", i, j), fmt.Sprintf(rows, i*10+j, verb+" the billing "+subject)))
		}
	}
	return dir
}

func trials() string {
	var lines strings.Builder
	for task := range 12 {
		for rank, level := range []string{"low", "medium", "high"} {
			for try := range 2 {
				fmt.Fprintf(&lines, `{"task":"t%d","model":"claude-opus-5","effort":%q,"f2p_passed":%d,"f2p_total":3,"cost_usd":%d}`+"\n",
					task, level, min(3, task%3+rank+try), 1+2*rank)
			}
		}
	}
	return lines.String()
}

var (
	metricType   = regexp.MustCompile(`(?m)^# TYPE (effort_.*)$`)
	metricSample = regexp.MustCompile(`(?m)^(effort_\w+)(\{.*\})? `)
	metricLabel  = regexp.MustCompile(`(\w+)="`)
)

// metricNames lists each metric with its type, and each series with the names of its labels.
func metricNames(page string) string {
	var lines []string
	for _, match := range metricType.FindAllStringSubmatch(page, -1) {
		lines = append(lines, match[1]+"\n")
	}
	for _, match := range metricSample.FindAllStringSubmatch(page, -1) {
		var labels []string
		for _, label := range metricLabel.FindAllStringSubmatch(match[2], -1) {
			labels = append(labels, label[1])
		}
		slices.Sort(labels)
		lines = append(lines, match[1]+"{"+strings.Join(labels, ",")+"}\n")
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}

// useBench has a commit made again at two settings.
func (w *world) useBench(out outputs) {
	gittest.Commit(w.t, w.path("benched"), "Start", "README", "A project")
	gittest.Commit(w.t, w.path("benched"), "Add the fix", "fixed", "1", "tests/fixed.sh", "test -f fixed")
	check(os.Symlink(must(exec.LookPath("git")), w.path("bin/git")))
	defer os.Remove(w.path("bin/git"))
	defer os.Remove(w.write("bin/claude", fakeClaude))
	bench := func(args ...string) string {
		cmd := w.command(append([]string{"bench", args[0], "--json", "--dir", w.path("bench")}, args[1:]...)...)
		cmd.Dir = w.path("benched")
		return string(must(cmd.Output()))
	}
	const test = "--check=sh tests/fixed.sh"
	out["bench tasks"] = bench("tasks", test)
	for _, setting := range []string{"high", "low,high"} {
		out["bench run"] = bench("run", test, "--max-cost=5", "--yes", "--compare", setting, "--upstream", "anthropic="+w.provider.URL, "claude")
	}
	out["bench report"] = bench("report")
}
