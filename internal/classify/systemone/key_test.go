package systemone

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	for content, want := range map[string]string{
		"abc\n":                               "abc",
		"\ufeff \"abc\" \r\n":                 "abc",
		"\xff\xfea\x00b\x00c\x00\r\x00\n\x00": "abc",
		"# mine\nYWJj==\n":                    "YWJj==",
		"MY_KEY=abc":                          "abc",
		"\ufeffOTHER=no\r\nexport my_key = 'abc' # mine\r\n": "abc",
		`MY_KEY="YWJj="`:                  "YWJj=",
		`{"other": 1, "MY_KEY": " abc "}`: "abc",
		"":                                "",
		"MY_KEY=\n":                       "",
		"OTHER=no\n":                      "",
		`{"MY_KEY": "abc"`:                "",
		"two\nlines\n":                    "",
	} {
		key := Key{File: filepath.Join(writeFiles(t, map[string]string{"key": content}), "key"), Name: "MY_KEY", Variable: "unused"}
		if got, failure := key.read(); got != want || (failure != nil) != (want == "") {
			t.Errorf("%q gave %q and %v, want %q", content, got, failure, want)
		}
	}
}

func TestAKeyCannotBePrinted(t *testing.T) {
	key := Key{Given: "private", Variable: "private"}
	encoded, _ := encode(key)
	if text := fmt.Sprintf("%v %+v %#v %s", key, key, key, encoded); strings.Contains(text, "private") {
		t.Error(text)
	}
}

func TestAnyUsualFormOfTheAddressWorks(t *testing.T) {
	for _, base := range []string{"", "/", "/v1", "/v1/", "/v1/systemone"} {
		address, _ := url.Parse("http://localhost/api" + base)
		if got := (&Client{URL: address}).Endpoint(); got != "http://localhost/api/v1/systemone" {
			t.Errorf("%s gave %s", address, got)
		}
	}
}
