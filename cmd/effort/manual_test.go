package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInASlug = regexp.MustCompile(`[^\w -]`)
)

func TestTheManualsLinksLeadSomewhereAndTheReadmeListsEveryPage(t *testing.T) {
	t.Chdir("../..")
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Error(err)
		}
		return string(text)
	}
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range pages {
		if !strings.Contains(read("README.md"), "("+filepath.ToSlash(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(pages, "README.md") {
		for _, found := range link.FindAllStringSubmatch(read(page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			names := func(h []string) bool {
				return strings.ReplaceAll(notInASlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(target), -1), names) {
				t.Errorf("%s has the dead link %s", page, found[0][1:])
			}
		}
	}
}
