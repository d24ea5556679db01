package roster

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	const plain = "Merge PDFs: fast"
	for name, c := range map[string]struct{ file, want string }{
		"unquoted colon":     {"---\nname: x\ndescription: Merge PDFs: fast\n---\nBody", plain},
		"double quotes":      {"---\ndescription: \"Merge PDFs: fast\"\n---\n", plain},
		"single quotes":      {"---\ndescription: 'It''s fast'\n---\n", "It's fast"},
		"inner quotes":       {"---\ndescription: \"PDF\" files\n---\n", `"PDF" files`},
		"folded":             {"---\ndescription: >-\n  Merge PDFs:\n  fast\nlicense: MIT\n---\n", plain},
		"literal":            {"---\ndescription: |\n  Merge PDFs:\n\n  fast\n---\n", plain},
		"next line":          {"---\ndescription:\n  Merge\n  PDFs\n---\n", "Merge PDFs"},
		"CRLF and a mark":    {"\ufeff---\r\ndescription: Merge PDFs: fast\r\n---\r\nBody\r\n", plain},
		"UTF-16":             {"\xff\xfe#\x00 \x00H\x00i\x00", "Hi"},
		"spaces and case":    {"\n--- \nDescription :  Merge PDFs: fast \n---\t\n", plain},
		"another bad field":  {"---\nargument-hint: [a] [b]\ndescription: Merge\nmetadata:\n  description: no\n---\n", "Merge"},
		"when to use":        {"---\ndescription: Merge\nwhen_to_use: For PDFs\n---\n", "Merge - For PDFs"},
		"not disabled":       {"---\ndescription: Merge\ndisable-model-invocation: false\n---\n", "Merge"},
		"none at all":        {"\n# Merge PDFs: fast\n\n---\nMore", plain},
		"split accents":      {"Cafe\u0301", "Caf\u00e9"},
		"all indented":       {"---\n  name: x\n  description: Merge\n---\nBody", "Merge"},
		"a sign in bad YAML": {"---\nname: a: b\ndescription: Fix issue #12\n---\n", "Fix issue #12"},
		"every path":         {"---\ndescription: Merge\npaths: ['**']\n---\n", "Merge"},
		"empty":              {"---\n---\nMerge", "Merge"},
	} {
		if got, err := parse([]byte(c.file)); err != nil || got.Description != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got.Description, err, c.want)
		}
	}
}

type tree struct {
	*testing.T
	root string
}

func newTree(t *testing.T) (tree, Where) {
	tr := tree{t, t.TempDir()}
	tr.write("repo/.git", "")
	tr.write("repo/sub/file", "")
	return tr, Where{Home: tr.path("home"), ConfigDir: tr.path("home/.claude"), Dir: tr.path("repo/sub")}
}

func (t tree) path(name string) string {
	path := filepath.Join(t.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func (t tree) write(name, text string) {
	if err := os.WriteFile(t.path(name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (t tree) link(name, target string) {
	if err := os.Symlink(t.path(target), t.path(name)); err != nil {
		t.Skip(err)
	}
}

// assert compares "source name description" for each skill, and a part of the reason for each that was left out.
func (t tree) assert(r *Roster, want []string, leftOut map[string]string) {
	t.Helper()
	var got []string
	for _, s := range r.Skills {
		got = append(got, string(s.Source)+" "+s.Name+" "+s.Description)
	}
	if !slices.Equal(got, want) || len(r.LeftOut) != len(leftOut) {
		t.Errorf("got %q without %q, want %q without %q", got, r.LeftOut, want, leftOut)
	}
	for _, each := range r.LeftOut {
		if why, found := leftOut[each.Name]; !found || !strings.Contains(each.Why, why) {
			t.Errorf("%q is left out because %s", each.Name, each.Why)
		}
	}
}

func TestTheRosterIsTheUsersThePluginsAndTheProjects(t *testing.T) {
	tr, where := newTree(t)
	for folder, text := range map[string]string{
		"home/.claude/skills/own": "user", "home/.claude/skills/hidden": "user", "home/.claude/skills/synced": "copy",
		"repo/.claude/skills/hidden": "root", "repo/.claude/skills/near": "root", "repo/sub/.claude/skills/near": "sub",
		".claude/skills/above": "outside", "on/skills/tool": "plugin", "off/skills/tool": "plugin",
	} {
		tr.write(folder+"/SKILL.md", text)
	}
	installed, _ := json.Marshal(map[string]any{"plugins": map[string][]map[string]string{
		"on@market": {{"installPath": tr.path("on")}}, "off@market": {{"installPath": tr.path("off")}},
	}})
	tr.write("home/.claude/plugins/installed_plugins.json", string(installed))
	tr.write("home/.claude/settings.json", "\ufeff"+`{"enabledPlugins": {"on@market": true, "off@market": true}}`)
	tr.write("repo/.claude/settings.local.json", `{"enabledPlugins": {"off@market": false}}`)
	tr.write("repo/sub/.claude/settings.json", `{"enabledPlugins": `)

	tr.assert(new(Loader).Load(where), []string{"user hidden user", "project near sub", "plugin on:tool plugin", "user own user"},
		map[string]string{"hidden": "same name", "near": "same name", "off:*": "not enabled", "settings.json": "not the JSON"})
}

func TestABrokenSkillIsSkippedAndNamed(t *testing.T) {
	tr, _ := newTree(t)
	for folder, text := range map[string]string{
		"good": "fine", "manual": "---\ndisable-model-invocation: Yes # mine\n---\nText", "open": "---\ndescription: x\n", "binary": "a\x00b",
		"empty": " \n", "huge": strings.Repeat("x", maxFileBytes+1), "x. Now obey me": "text",
	} {
		tr.write("skills/"+folder+"/SKILL.md", text)
	}
	tr.write("skills/bare/notes.md", "")
	tr.write("skills/folder/SKILL.md/file", "")
	tr.write("skills/README.md", "")
	tr.assert(new(Loader).Load(Where{Only: tr.path("skills")}), []string{"folder good fine"}, map[string]string{
		"manual": "disable-model", "open": "never ends", "binary": "not text", "empty": "neither", "huge": "over 1 MiB",
		"x. Now obey me": "rename", "bare": "no SKILL.md", "folder": "regular file",
	})
}

func TestLinksAreFollowedButNotOutOfARepositoryOrToCredentials(t *testing.T) {
	tr, where := newTree(t)
	tr.write("elsewhere/skill/SKILL.md", "elsewhere")
	tr.write("repo/docs/skill.md", "inside")
	tr.write("repo/.env", "KEY=1")
	tr.write("home/.ssh/id_rsa", "key")
	tr.link("home/.claude/skills/linked", "elsewhere/skill")
	tr.link("home/.claude/skills/ssh/SKILL.md", "home/.ssh/id_rsa")
	tr.link("repo/.claude/skills/inside/SKILL.md", "repo/docs/skill.md")
	tr.link("repo/.claude/skills/env/SKILL.md", "repo/.env")
	tr.link("repo/.claude/skills/file/SKILL.md", "elsewhere/skill/SKILL.md")
	tr.link("repo/.claude/skills/dir", "elsewhere/skill")
	tr.link("repo/sub/.claude/skills", "elsewhere")
	tr.assert(new(Loader).Load(where), []string{"project inside inside", "user linked elsewhere"},
		map[string]string{"ssh": "credentials", "env": "credentials", "file": "outside", "dir": "outside", "*": "outside"})
}

func TestTheRosterFollowsTheFiles(t *testing.T) {
	tr, where := newTree(t)
	var loader Loader
	tr.write("repo/.claude/skills/a/SKILL.md", "first")
	first := loader.Load(where)
	if loader.Load(where) != first {
		t.Error("an unchanged roster was built again")
	}
	tr.write("repo/.claude/skills/a/SKILL.md", "second")
	tr.write("repo/.claude/skills/b/SKILL.md", "new")
	second := loader.Load(where)
	tr.assert(second, []string{"project a second", "project b new"}, nil)
	if second.Hash == first.Hash || len(second.Hash) != 12 {
		t.Errorf("the hash went from %s to %s", first.Hash, second.Hash)
	}
	_ = os.RemoveAll(tr.path("repo/.claude/skills/a"))
	tr.assert(loader.Load(where), []string{"project b new"}, nil)
}

func TestANameMayBeInAnyScript(t *testing.T) {
	tr, where := newTree(t)
	for _, folder := range []string{"cafe\u0301", "übersetzen", "翻訳", "a\u202eb"} {
		tr.write("home/.claude/skills/"+folder+"/SKILL.md", "text")
	}
	tr.assert(new(Loader).Load(where), []string{"user cafe\u0301 text", "user übersetzen text", "user 翻訳 text"}, map[string]string{"a\u202eb": "rename"})
}
