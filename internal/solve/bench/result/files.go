package result

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Dir returns the folder, under the program's data, of the benchmark of the project in a folder.
func Dir(data, project string) string {
	sum := sha256.Sum256([]byte(project))
	return filepath.Join(data, "bench", fmt.Sprintf("%s-%x", filepath.Base(project), sum[:4]))
}

// ChangesDir returns the folder, in a benchmark's, that holds each run's change as a patch.
func ChangesDir(dir string) string { return filepath.Join(dir, "changes") }

// Project is one that has a benchmark. Name is its folder's, and Dir is as the function Dir gives it.
type Project struct{ Name, Dir string }

// Projects lists those under the program's data.
func Projects(data string) (projects []Project, err error) {
	entries, err := os.ReadDir(filepath.Join(data, "bench"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if dash := strings.LastIndex(entry.Name(), "-"); entry.IsDir() && dash > 0 {
			projects = append(projects, Project{entry.Name()[:dash], filepath.Join(data, "bench", entry.Name())})
		}
	}
	return projects, err
}

// Append adds rows to a file of results, which it makes if need be. Each is one write, so runs side by side lose none.
func Append(file string, rows ...Row) error {
	out, err := os.OpenFile(file, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// An editor may have saved it without the last line end.
	last := []byte{'\n'}
	if _, atStart := out.Seek(-1, io.SeekEnd); atStart == nil {
		_, err = out.Read(last)
	}
	if last[0] != '\n' {
		_, err = out.WriteString("\n")
	}
	for _, row := range rows {
		err = errors.Join(err, json.NewEncoder(out).Encode(row))
	}
	return errors.Join(err, out.Close())
}

// Read merges every results*.jsonl in a folder and below it, oldest first. A folder that does not exist has none.
func Read(dir string) (rows []Row, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if matches, _ := filepath.Match("results*.jsonl", entry.Name()); !matches {
			return nil
		}
		more, err := readFile(filepath.Join(dir, name))
		rows = append(rows, more...)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the results: %w", err)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return a.Ended.Compare(b.Ended) })
	return rows, nil
}

func readFile(file string) (rows []Row, err error) {
	text, err := os.ReadFile(file)
	for i, line := range bytes.Split(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var row Row
		if json.Unmarshal(line, &row) != nil || row.Task == "" || row.Setting.Validate() != nil || row.Cost < 0 {
			return nil, fmt.Errorf("%s:%d is not a result: delete that line", file, i+1)
		}
		rows = append(rows, row)
	}
	return rows, err
}
