package responses

import (
	"bytes"
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
)

// The openings of what Codex writes under the user's name or its own.
const (
	interruptionTag = "<turn_aborted>"
	noticeTag       = "<subagent_notification>"
	environmentTag  = "<environment_context>"
	modeTag         = "<collaboration_mode>"
	summaryOpening  = "Another language model started to solve this problem"

	openingBytes = 80
)

// injectedOpenings tell injected parts from typed ones when Codex does not tag them.
var injectedOpenings = []string{
	"# AGENTS.md instructions", environmentTag, interruptionTag, noticeTag, summaryOpening, "<user_instructions>",
	"<user_shell_command>", "<user_action>", "<skill>", "<hook_prompt", "<codex_internal_context", "<system-reminder>",
	"<image", "</image>", "<external_codex_apps_open_page>",
}

// message is what one message from the client's side amounts to.
type message struct {
	// typed says that the user wrote or attached something. An image alone leaves text empty.
	typed        bool
	text, notice string
	// interruption and summary each say that what came before is over.
	interruption, summary bool
}

func readMessage(it item) message {
	var tags, texts []string
	for _, tag := range it.Get(metadataKey, "content_item_kinds").Elements() {
		tags = append(tags, tag.Text())
	}
	var m message
	for i, part := range textsOf(it.content()) {
		opening := strings.TrimSpace(part.Head(openingBytes))
		opens := func(prefix string) bool { return strings.HasPrefix(opening, prefix) }
		typed := !slices.ContainsFunc(injectedOpenings, opens)
		if i < len(tags) && tags[i] != "unknown" {
			typed = strings.HasPrefix(tags[i], "user.") && (typed || tags[i] == "user.text")
		}
		switch {
		case typed && it.kind == user:
			m.typed = true
			if words := OwnWords(part.Text()); words != "" {
				texts = append(texts, words)
			}
		case opens(interruptionTag):
			m.interruption = true
		case opens(summaryOpening):
			m.summary = true
		case opens(noticeTag):
			m.notice = part.Text()
		}
	}
	m.text = strings.Join(texts, "\n")
	return m
}

// Codex's app and extension put context in front of a prompt. It opens with a tag or with a heading that ends
// in a colon, such as "# Files mentioned by the user:", and the user's own words follow a heading of their own.
var (
	contextOpening = regexp.MustCompile(`^\s*(?:# [^\n]*:[ \t\r]*\n|# Context from my IDE setup:|<[a-z]|## My request)`)
	requestHeading = regexp.MustCompile(`(?m)^## My request(?: for Codex)?:`)
)

// OwnWords returns a prompt without the context that Codex's app or extension put in front of it.
func OwnWords(prompt string) string {
	if !contextOpening.MatchString(prompt) {
		return prompt
	}
	// An open file can hold the heading too.
	headings := requestHeading.FindAllStringIndex(prompt, -1)
	if len(headings) == 0 {
		return prompt
	}
	return strings.TrimSpace(prompt[headings[len(headings)-1][1]:])
}

// directory returns the working directory that Codex last announced.
func (r *request) directory() string {
	_, rest, _ := strings.Cut(r.latest(user, environmentTag, "cwd"), "<cwd>")
	dir, _, _ := strings.Cut(rest, "</cwd>")
	return cmp.Or(html.UnescapeString(dir), r.recent.dir)
}

func (r *request) inPlanMode() bool {
	mode := r.latest(instruction, modeTag, "")
	if mode == "" {
		return r.recent.planMode
	}
	heading, _, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(mode, modeTag)), "\n")
	return strings.Contains(heading, "Plan")
}

// latest returns the newest part that opens with a tag and holds a word.
func (r *request) latest(of kind, tag, word string) string {
	name := []byte(strings.Trim(tag, "<>"))
	for _, it := range slices.Backward(r.items) {
		if it.kind != of || !bytes.Contains(it.Raw, name) {
			continue
		}
		for _, part := range slices.Backward(textsOf(it.content())) {
			if part.Head(len(tag)) == tag && bytes.Contains(part.Raw, []byte(word)) {
				return part.Text()
			}
		}
	}
	return ""
}
