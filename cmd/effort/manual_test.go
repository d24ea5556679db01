package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"effort/internal/cli"
)

const repository = "../.."

var (
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInASlug = regexp.MustCompile(`[^\w -]`)
	fenced     = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	sourcePath = regexp.MustCompile("[ `]((?:\\./(?:cmd|e2e|internal|tools)|scripts)(?:/[\\w-]+)*)[ `\n]")
	mention    = regexp.MustCompile("`(effort [^`]+)`")
	groupUsage = regexp.MustCompile(`(?m)^  effort((?: [a-z]+)*) \[command\]`)
	plainWord  = regexp.MustCompile(`^[a-z]+$`)
)

// manual returns the text of the README and of each page, by its path in the repository.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(repository + "/docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, repository+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[strings.TrimPrefix(filepath.ToSlash(path), repository+"/")] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

func TestTheManualsLinksLeadSomewhereAndItsIndexListsEveryPage(t *testing.T) {
	pages := manual(t)
	for page, text := range pages {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(pages["docs/README.md"], "("+name+")") {
			t.Errorf("docs/README.md does not list %s", page)
		}
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), found[1]))
			}
			names := func(h []string) bool {
				return strings.ReplaceAll(notInASlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			headings := heading.FindAllStringSubmatch(fenced.ReplaceAllString(pages[target], ""), -1)
			if _, err := os.Stat(filepath.Join(repository, target)); err != nil || anchor != "" && !slices.ContainsFunc(headings, names) {
				t.Errorf("%s has the dead link %s", page, found[0][1:])
			}
		}
		for _, found := range sourcePath.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(repository, found[1])); err != nil {
				t.Errorf("%s names %s, which does not exist", page, found[1])
			}
		}
	}
}

func TestTheCommandsInTheManualsSentencesParse(t *testing.T) {
	for page, text := range manual(t) {
		if page == "docs/reference.md" {
			continue // written from the parser
		}
		for _, found := range mention.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			if mistake := parseMistake(t, found[1]); mistake != "" {
				t.Errorf("%s: %s: %s", page, found[0], mistake)
			}
		}
	}
}

func TestTheManualsParserCheckFindsMistakes(t *testing.T) {
	for _, command := range []string{"effort wy", "effort bench rnu", "effort audit --detailed", "effort log --limit many"} {
		if parseMistake(t, command) == "" {
			t.Errorf("%q passed", command)
		}
	}
}

// parseMistake says what is wrong with a command's name or flags. It asks for help, so nothing is run.
func parseMistake(t *testing.T, command string) string {
	command, _, _ = strings.Cut(command, " #")
	args := strings.Fields(command)[1:]
	var out strings.Builder
	if cli.Execute(t.Context(), append([]string{"--help=true"}, args...), strings.NewReader(""), &out, &out) != 0 {
		return out.String()
	}
	// A word that names no subcommand gets the help of its group.
	if group := groupUsage.FindStringSubmatch(out.String()); group != nil {
		if rest := args[len(strings.Fields(group[1])):]; len(rest) > 0 && plainWord.MatchString(rest[0]) {
			return "unknown command " + rest[0]
		}
	}
	return ""
}
