// Package testfile tells a project's tests from its code, by their paths alone.
package testfile

import (
	"path"
	"regexp"
	"strings"
)

var (
	// folder matches test, __tests__, testdata, e2e, unit_tests, App.Tests, androidTest and their like.
	folder = regexp.MustCompile(`^(?i:_*(?:tests?|specs?|e2e|t|test[-_]?(?:data|suite|cases)|fixtures|snapshots|cypress)_*|.+[-_.]tests?)$|[a-zI]Tests?$`)
	// stem matches a name without its extension: test_a, a_test, a.spec, a.test.js (of a snapshot), ATest, TestA.
	stem = regexp.MustCompile(`(?i:^(?:conftest|tests?|tst_.+)$|^tests?[-_.]|[-_.](?:tests?|unittest|spec|cy|e2e|tftest)$|\.(?:test|spec)[-.])|_SUITE$|[A-Za-z0-9](?:Tests?|Spec|TestCase)$|[a-z]IT$|^Test[A-Z]`)
	// extension matches those that only tests have.
	extension = regexp.MustCompile(`(?i)^\.(?:t|bats|feature|snap|golden|phpt|robot|test)$`)
	// notCode matches the extensions of prose and settings, such as api_spec.yaml, which count only in a folder of tests.
	notCode = regexp.MustCompile(`(?i)^\.(?:md|rst|adoc|txt|ya?ml|toml|json|env|lock)$`)
)

// Is reports whether a path from the repository's root, with slashes, is a test or data for one, in any language.
// It cannot see tests that share a file with the code, as Rust's may.
func Is(file string) bool {
	dir, name := path.Split(file)
	for part := range strings.SplitSeq(dir, "/") {
		if folder.MatchString(part) {
			return true
		}
	}
	ext := path.Ext(name)
	if ext == name || strings.HasPrefix(name, ".") {
		return false
	}
	return extension.MatchString(ext) || !notCode.MatchString(ext) && stem.MatchString(strings.TrimSuffix(name, ext))
}
