package testfile

import (
	"strings"
	"testing"
)

func TestTestsAreToldFromCode(t *testing.T) {
	for want, paths := range map[bool]string{
		true: `a_test.go test_a.py pkg/conftest.py app/tests.py src/a.test.tsx a.spec.js a.test-d.ts a.cy.ts spec/a_spec.rb src/test/java/A.java
			ATest.java ATests.swift ASpec.scala OrderIT.java TestA.php App.Tests/A.cs src/androidTest/A.kt tests/a.rs t/01.t a_SUITE.erl
			a_unittest.cc __tests__/a.js __snapshots__/a.js.snap cmd/testdata/out.json e2e/a.go Tests/a.txt test.sh run.bats login.feature`,
		false: `main.go latest.py contest.rb attest/a.go src/protest.js Testament.java testing.md docs/test-plan.md api_spec.yaml
			.github/workflows/test.yml .env.test inspect.go AUDIT.java special/a.c Makefile`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if Is(path) != want {
				t.Errorf("%s: want %v", path, want)
			}
		}
	}
}
