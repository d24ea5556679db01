// Package bench turns a repository's commits into tasks, and has an agent do each of them at several settings.
// It only reads the repository: all work is done in a temporary folder.
package bench

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"effort/internal/solve/bench/result"
	"effort/internal/support/atomicfile"
)

// idLength is how much of a commit's hash names its task.
const idLength = 12

const tasksHeader = `# The tasks of effort bench. Reword a prompt that says too little or gives the answer away.
# To drop a task, set skip = true. All of its tests judge the work, and its check_tests decide on another attempt.
# The two commands are only a record: a run takes its own from --check and --setup.

`

var commitHash = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// Task is a commit for an agent to make again. Paths are from the repository's root.
type Task struct {
	Commit string `json:"commit" toml:"commit"`
	Skip   bool   `json:"skip" toml:"skip"`
	Prompt string `json:"prompt" toml:"prompt,multiline"`
	// Tests are the test files that the commit adds or changes, and CheckTests those that a ladder's check gets.
	Tests      []string `json:"tests" toml:"tests"`
	CheckTests []string `json:"check_tests" toml:"check_tests"`
	// UpperBound says that no other test fails before the commit, so that the check can miss next to nothing.
	UpperBound bool `json:"upper_bound" toml:"upper_bound"`
}

// ID names the task in results and messages.
func (t Task) ID() string { return strings.ToLower(t.Commit[:min(idLength, len(t.Commit))]) }

func (t Task) checksAll() bool { return len(without(t.Tests, t.CheckTests)) == 0 }

func (t Task) validate() error {
	switch {
	case !commitHash.MatchString(t.Commit):
		return fmt.Errorf("commit = %.80q is not a commit's hash", t.Commit)
	case strings.TrimSpace(t.Prompt) == "":
		return errors.New("its prompt is empty")
	case len(t.Tests) == 0 || len(t.CheckTests) == 0:
		return errors.New("tests and check_tests each need a file")
	}
	if stray := without(t.CheckTests, t.Tests); len(stray) > 0 {
		return fmt.Errorf("%q is in check_tests, but not in tests", stray[0])
	}
	for _, file := range t.Tests {
		if !fs.ValidPath(file) || file == "." {
			return fmt.Errorf("%q is not a file's path from the repository's root, such as tests/a.py", file)
		}
	}
	return nil
}

// Tasks is the file that the user can read and edit. Its commands are never run, since a repository could ship it.
type Tasks struct {
	Check string `toml:"check"`
	Setup string `toml:"setup"`
	List  []Task `toml:"task"`
}

// Results returns a folder's results, but for those of the tasks that the user has since dropped.
func Results(dir string) ([]result.Row, error) {
	tasks, err := ReadTasks(dir)
	if err != nil {
		return nil, err
	}
	rows, err := result.Read(dir)
	return slices.DeleteFunc(rows, func(row result.Row) bool {
		return slices.ContainsFunc(tasks.List, func(task Task) bool { return task.Skip && task.ID() == row.Task })
	}), err
}

// TasksFile returns the path of the tasks in a benchmark's folder.
func TasksFile(dir string) string { return filepath.Join(dir, "tasks.toml") }

// ReadTasks reads a folder's tasks. A folder without the file has none.
func ReadTasks(dir string) (tasks Tasks, err error) {
	file := TasksFile(dir)
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return tasks, nil
	} else if err != nil {
		return tasks, fmt.Errorf("read the tasks: %w", err)
	}
	err = toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).DisallowUnknownFields().Decode(&tasks)
	if unknown, is := errors.AsType[*toml.StrictMissingError](err); is {
		line, _ := unknown.Errors[0].Position()
		return tasks, fmt.Errorf("%s:%d: unknown key %q: correct it, or delete the line", file, line, strings.Join(unknown.Errors[0].Key(), "."))
	} else if invalid, is := errors.AsType[*toml.DecodeError](err); is {
		line, _ := invalid.Position()
		return tasks, fmt.Errorf("%s:%d: %w: correct that line", file, line, err)
	} else if err != nil {
		return tasks, fmt.Errorf("%s: %w: correct the file", file, err)
	}
	seen := map[string]bool{}
	for i, task := range tasks.List {
		if err = task.validate(); seen[task.ID()] {
			err = fmt.Errorf("commit %s is there twice", task.ID())
		}
		if err != nil {
			return tasks, fmt.Errorf("%s: task %d: %w: correct it", file, i+1, err)
		}
		seen[task.ID()] = true
		tasks.List[i].Prompt = strings.TrimSpace(strings.ReplaceAll(task.Prompt, "\r\n", "\n"))
	}
	return tasks, nil
}

// Write replaces a folder's tasks.
func (t Tasks) Write(dir string) error {
	text, err := toml.Marshal(t)
	if err == nil {
		err = atomicfile.Write(TasksFile(dir), append([]byte(tasksHeader), text...))
	}
	if err != nil {
		return fmt.Errorf("save the tasks: %w: name another folder with --dir", err)
	}
	return nil
}

func without(files, these []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return slices.Contains(these, file) })
}
