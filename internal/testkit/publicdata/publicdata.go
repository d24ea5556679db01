// Package publicdata gives tests the public data in the folder that EFFORT_TEST_DATA names.
package publicdata

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/ulikunitz/xz"
)

// Path returns where a file or folder of the data lies. Without the data it skips the test.
func Path(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("EFFORT_TEST_DATA")
	if folder == "" {
		t.Skip("needs EFFORT_TEST_DATA")
	}
	return filepath.Join(folder, name)
}

// Rows decodes a file of xz-compressed JSON Lines.
func Rows[T any](t testing.TB, name string) (rows []T) {
	t.Helper()
	file, err := os.Open(Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := xz.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	for lines := json.NewDecoder(text); lines.More(); {
		var row T
		if err := lines.Decode(&row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}
