//go:build unix

package main

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"effort/internal/testkit/gittest"
)

// An exception is an example that cannot run as written. If it is a command of effort's, it still has to parse.
type exception struct{ start, why, instead string }

var exceptions = []exception{
	{start: "effort models update", why: "it needs the internet"},
	{start: "effort eval label", why: "it needs a person", instead: "effort eval label --by 'while read -r line; do :; done; echo xhigh'"},
	{start: "ANTHROPIC_BASE_URL=https://effort.example.com ", why: "it needs a real client and a gateway, as in e2e"},
	{start: "codex -c ", why: "it needs a real client and a gateway, as in e2e"},
	{start: "go ", why: "it builds or tests this repository"},
	{start: "scripts/test", why: "it runs this test"},
	{start: ".ci/run", why: "it runs this test"},
}

// programs stand in for what the examples start. The real clients are slow, and e2e runs them.
var programs = map[string]string{
	"claude": strings.TrimPrefix(fakeClaude, "#!/bin/sh\n"),
	"codex":  "echo 0.177.3", "gemini": "echo 0.72.0", "pi": "echo 1.10.0", "opencode": "echo 1.19.5",
	"go":  "test -f fixed",
	"jq":  `IFS='"' read -r _ _ _ id _ < "$3"; echo "$id"`,
	"npm": `test "$1" = ci || test -f fixed`,
	"your-program": `ask() { curl -fsS -H 'Content-Type: application/json' "$@"; }
said='"messages":[{"role":"user","content":"commit this"}]'
if test -n "$OPENAI_BASE_URL"; then
	ask "$OPENAI_BASE_URL/chat/completions" -H 'Authorization: Bearer dummy' -d '{"model":"gpt-5.5","reasoning_effort":"high",'"$said}"
else
	ask "$ANTHROPIC_BASE_URL/v1/messages" -H 'X-Api-Key: dummy' -H 'Anthropic-Version: 2023-06-01' \
		-d '{"model":"claude-opus-5-5","max_tokens":32000,"output_config":{"effort":"high"},'"$said}"
fi`,
}

var (
	origin       = regexp.MustCompile(`https?://[\w.:-]+`)
	keepsRunning = regexp.MustCompile(`^effort (serve|ui|watch)\b`)
)

func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	binary, pages := must(build()), manual(t)
	all := strings.Join(slices.Collect(maps.Values(pages)), "\n")
	for _, e := range exceptions {
		if !strings.Contains(all, "\n"+e.start) {
			t.Errorf("no example starts with %q", e.start)
		}
	}
	for page, text := range pages {
		blocks := fenced.FindAllStringSubmatch(text, -1)
		if page == "docs/reference.md" || blocks == nil {
			continue
		}
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			r := newReader(t, binary)
			for _, block := range blocks {
				switch language, example := block[1], block[2]; language {
				case "sh":
					r.script(example)
				case "toml":
					r.config(example)
				case "json":
					if !json.Valid([]byte(example)) {
						t.Errorf("not JSON: %s", example)
					}
				case "text", "go":
				default:
					t.Errorf("mark this block as sh, toml, json, go or text:\n%s", example)
				}
			}
		})
	}
}

// A reader follows one page, with a project, some past conversations and one routed turn.
type reader struct {
	*world
	env []string
	// served is the origin of the page's latest server.
	served string
}

func newReader(t *testing.T, binary string) *reader {
	w := newWorld(t, binary)
	check(os.Symlink(binary, w.path("bin/effort")))
	for _, tool := range []string{"git", "curl"} {
		path, err := exec.LookPath(tool)
		if err != nil && os.Getenv("EFFORT_TEST_REQUIRE_TOOLS") == "" {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}
		check(os.Symlink(path, w.path("bin/"+tool)))
	}
	for name, script := range programs {
		w.write("bin/"+name, "#!/bin/sh\n"+script+"\n")
	}
	check(os.CopyFS(w.path("home/.claude/projects/shop"), os.DirFS(w.turns())))
	w.write("home/.claude/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Combine and split PDFs.\n---\n")
	gittest.Commit(t, w.path("project"), "Start", "trials.jsonl", trials())
	gittest.Commit(t, w.path("project"), "Add the fix", "fixed", "1", "tests/fixed.sh", "test -f fixed")
	gittest.Commit(t, w.path("project"), "Lose the fix", "fixed", "")
	server := w.serve("--mode", "enforce")
	server.step("earlier", object{"text": chore}, object{"usage": usage(9000, 0)})
	server.stop()

	outside := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		t.Errorf("an example tried to reach %s", request.Host)
		reply.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(outside.Close)
	return &reader{world: w, env: []string{
		"SHELL=/bin/bash", "HTTPS_PROXY=" + outside.URL, "HTTP_PROXY=" + outside.URL, "EFFORT_LISTEN=127.0.0.1:0",
		strings.ReplaceAll("EFFORT_UPSTREAM=anthropic=URL,openai=URL,gemini=URL", "URL", w.provider.URL),
	}}
}

// shell prepares a command, in which the default address is the page's server and any other is the stand-in.
func (r *reader) shell(command string) *exec.Cmd {
	cmd := r.command("-c", origin.ReplaceAllStringFunc(command, func(written string) string {
		if written == "http://127.0.0.1:8419" {
			return r.served
		}
		return r.provider.URL
	}))
	cmd.Path, cmd.Args[0], cmd.Env = "/bin/sh", "sh", append(cmd.Env, r.env...)
	return cmd
}

func (r *reader) script(example string) {
	command := ""
	for line := range strings.Lines(example) {
		// A quoted argument can span lines.
		code, _, _ := strings.Cut(line, "  # ")
		if command += code; strings.Count(command, "'")%2 == 0 {
			r.enter(strings.TrimSpace(command))
			command = ""
		}
	}
	if command != "" {
		r.t.Errorf("an unclosed quote: %s", command)
	}
}

func (r *reader) enter(command string) {
	if i := slices.IndexFunc(exceptions, func(e exception) bool { return strings.HasPrefix(command, e.start) }); i >= 0 {
		r.t.Logf("not run as written, since %s: %s", exceptions[i].why, command)
		if strings.HasPrefix(command, "effort ") {
			if mistake := parseMistake(r.t, command); mistake != "" {
				r.t.Errorf("%s: %s", command, mistake)
			}
		}
		command = exceptions[i].instead
	}
	if keepsRunning.MatchString(command) {
		r.background(strings.TrimSuffix(command, "&"))
	} else if out, err := r.shell(command).CombinedOutput(); err != nil {
		r.t.Errorf("%s: %v\n%s", command, err, out)
	}
}

// background keeps a command running until the page ends, and then expects a clean exit.
func (r *reader) background(command string) {
	cmd := r.shell("exec " + command)
	cmd.Cancel = nil // the test's context ends before its cleanups
	pipe := cmd.StdoutPipe
	if strings.HasPrefix(command, "effort watch") {
		pipe = cmd.StderrPipe
	}
	line, stop := r.start(cmd, pipe)
	r.served = origin.FindString(line)
	r.t.Cleanup(func() {
		if stop(); !cmd.ProcessState.Success() {
			r.t.Errorf("%s: %v\n%s", command, cmd.ProcessState, line)
		}
	})
}

// config expects the example to load, with no warning, as a user's whole config.
func (r *reader) config(example string) {
	defer os.Remove(r.write("effort/config.toml", example))
	var warnings strings.Builder
	cmd := r.command("config")
	cmd.Stderr = &warnings
	if err := cmd.Run(); err != nil || warnings.Len() > 0 {
		r.t.Errorf("%s%v: %s", example, err, &warnings)
	}
}
