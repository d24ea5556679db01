package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"effort/e2e/harness"
)

// assertRosterIsTheClients compares the roster with the entries of the client's listing whose description has "ours".
func assertRosterIsTheClients(t *testing.T, w *harness.World, size int) {
	t.Helper()
	var ours, clients []string
	listing := mainRequest(w, 0).Get("messages.1.content.0.text").Str
	for _, entry := range regexp.MustCompile(`(?m)^- (\S+)(?: \(\S+\))?(: .*\b[Oo]urs\b.*)$`).FindAllStringSubmatch(listing, -1) {
		clients = append(clients, entry[1]+entry[2])
	}
	for _, skill := range gjson.Get(w.Effort("skills", "list", "--json").OK().Stdout, "skills").Array() {
		ours = append(ours, skill.Get("name").Str+": "+skill.Get("description").Str)
	}
	slices.Sort(ours)
	slices.Sort(clients)
	if !slices.Equal(ours, clients) || len(ours) != size {
		t.Errorf("want %d skills. The roster has\n%s\nand the client lists\n%s", size, strings.Join(ours, "\n"), strings.Join(clients, "\n"))
	}
}

func TestClaudeListsTheSkillsOfTheRoster(t *testing.T) {
	w, claude := claudeWithSkills(t)
	for name, frontMatter := range map[string]string{
		"folded":   "name: folded\ndescription: >-\n  Ours, folded over\n  two lines",
		"literal":  "description: |\n  Ours\n  - pdf: second",
		"quoted":   `"description": "Ours: \"quoted\""`,
		"colon":    "description: Ours: for issue #12",
		"comment":  "description: Ours, for C# and issue #12",
		"spoiled":  "name: a: b\ndescription: Ours, for issue #12",
		"bracket":  "description: [beta] ours",
		"twice":    "description: first\ndescription: Ours",
		"nested":   "description: Ours\n  goes on\nmetadata:\n  description: no",
		"when":     "description: Ours\nwhen_to_use: On Fridays",
		"renamed":  "name: other\ndescription: Ours",
		"null":     "description: null",
		"unlisted": "description: Ours\nuser-invocable: false",
		"pdf":      "description: Ours, before the project's",

		"manual":   "description: Ours\ndisable-model-invocation: yes # by hand",
		"indented": "  description: Ours\n  disable-model-invocation: \"true\"",
		"rust":     "description: Ours\npaths: \"**/*.rs\"",
		"off":      "description: Ours",
		"typed":    "description: Ours",
	} {
		w.WriteFile(filepath.Join(claude.ConfigDir, "skills", name, "SKILL.md"), "---\n"+frontMatter+"\n---\nOurs: the body of "+name)
	}
	for name, file := range map[string]string{
		"crlf":   "---\r\ndescription: Ours, from Windows\r\n---\r\nBody\r\n",
		"marked": "\ufeff---\ndescription: Ours, after a mark\n---\nBody",
		"bare":   "# Ours, with no front matter\n\nBody",
	} {
		w.WriteFile(filepath.Join(claude.ConfigDir, "skills", name, "SKILL.md"), file)
	}
	w.WriteFile(filepath.Join(claude.ConfigDir, "settings.json"), `{"skillOverrides": {"off": "off", "typed": "user-invocable-only"}}`)
	w.Provider.On("hello", loadSkill("pdf"))
	claude.Ask("hello")

	assertRosterIsTheClients(t, w, 17)
	assertHolds(t, string(mainRequest(w, 1).Body), "the body of pdf")
}

func TestClaudeListsThePluginSkillsOfTheRoster(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	claude := w.Claude()
	const skill = "---\ndescription: Ours\n---\nBody"
	for path, text := range map[string]string{
		"market/.claude-plugin/marketplace.json": `{"name": "m", "owner": {"name": "x"}, "plugins": [
			{"name": "custom", "source": "./custom"}, {"name": "single", "source": "./single"},
			{"name": "part", "source": "./", "strict": false, "skills": ["./skills/mine"]}]}`,
		"market/custom/.claude-plugin/plugin.json": `{"name": "custom", "skills": ["./extra/", "./skills/usual"]}`,
		"market/custom/extra/named/SKILL.md":       skill,
		"market/custom/skills/usual/SKILL.md":      skill,
		"market/single/SKILL.md":                   "---\nname: root\ndescription: Ours\n---\nBody",
		"market/skills/mine/SKILL.md":              skill,
		"market/skills/anothers/SKILL.md":          skill,

		".claude/skills/on/.claude-plugin/plugin.json":  `{"name": "loose"}`,
		".claude/skills/on/skills/inner/SKILL.md":       skill,
		".claude/skills/off/.claude-plugin/plugin.json": `{"name": "off"}`,
		".claude/skills/off/skills/inner/SKILL.md":      skill,
		".claude/settings.json":                         `{"enabledPlugins": {"off@skills-dir": false}}`,
	} {
		w.WriteFile(filepath.Join(w.Home, path), text)
	}
	claude.Run("plugin", "marketplace", "add", filepath.Join(w.Home, "market")).OK()
	for _, name := range []string{"custom", "single", "part"} {
		claude.Run("plugin", "install", name+"@m").OK()
	}
	w.Effort("install", "claude").OK()
	claude.Ask("hello")

	assertRosterIsTheClients(t, w, 5)
	if leftOut := gjson.Get(w.Effort("skills", "list", "--json").OK().Stdout, "left_out.#.name").Raw; leftOut != `["off:*"]` {
		t.Errorf("left out: %s", leftOut)
	}
}
