package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"effort/internal/client/install"
	"effort/internal/config"
	"effort/internal/measure/advice"
	"effort/internal/measure/baseline"
	"effort/internal/support/atomicfile"
	"effort/internal/support/settingsfile"
)

// journal is what setup has changed, oldest first. It holds single values and no copy of a file, since settings may hold keys.
type journal struct {
	// Clients are those that setup installed into.
	Clients []string `json:"clients"`
	Entries []entry  `json:"changes"`

	path string
}

type entry struct {
	Change
	Action advice.ID `json:"action,omitempty"`
	// MadeFile and WasBlank say that the file was absent, or had no more than white space.
	MadeFile bool `json:"made_file,omitempty"`
	WasBlank bool `json:"was_blank,omitempty"`
	// MadeObjects counts the objects that were added to hold the key.
	MadeObjects int `json:"made_objects,omitempty"`
}

func readJournal(paths config.Paths) (*journal, error) {
	j := &journal{path: filepath.Join(paths.Data, "setup.json")}
	text, err := os.ReadFile(j.path)
	if err == nil {
		err = json.Unmarshal(text, j)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s, which lists what `effort setup` changed, cannot be read (%w): correct or remove it", j.path, err)
	}
	j.Entries = slices.DeleteFunc(j.Entries, func(e entry) bool { return e.MadeObjects >= len(e.Key) })
	return j, nil
}

func (j *journal) save() error {
	if len(j.Clients)+len(j.Entries) == 0 {
		if err := atomicfile.Remove(j.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	text, err := json.MarshalIndent(j, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(j.path, append(text, '\n'))
}

// set makes changes to one file, which it reads again, since its client may have saved it meanwhile.
// The journal is written first, so that no change is ever made that could not be undone.
func (j *journal) set(action advice.ID, changes []Change) error {
	path, earlier := changes[0].Path, len(j.Entries)
	file, err := readSettings(path)
	for i := 0; err == nil && i < len(changes); i++ {
		e := entry{Change: changes[i], Action: action, MadeFile: file.Absent, WasBlank: file.Blank}
		for e.MadeObjects+1 < len(e.Key) && file.Get(e.Key[:len(e.Key)-1-e.MadeObjects]) == "" {
			e.MadeObjects++
		}
		e.Before = file.Get(e.Key)
		if e.Path, err = filepath.Abs(path); err == nil {
			j.Entries, err = append(j.Entries, e), file.Set(e.Key, e.After)
		}
	}
	if err == nil {
		err = j.save()
	}
	if err == nil {
		err = file.Write()
	}
	if err != nil {
		j.Entries = j.Entries[:earlier]
		_ = j.save() // An entry that stays finds its value absent, and is skipped.
		return fmt.Errorf("%s is unchanged: %w", path, err)
	}
	return nil
}

// Undo gives each value that setup changed for a client its old one back, unless the user has changed it since.
// Effort's own config follows the last client that setup installed into. An empty client stands for all.
func Undo(paths config.Paths, done *install.Result, client string) error {
	j, err := readJournal(paths)
	if err != nil {
		return err
	}
	all, before := client == "", len(j.Clients)
	j.Clients = slices.DeleteFunc(j.Clients, func(name string) bool { return all || name == client })
	wasLast := before > 0 && len(j.Clients) == 0

	byPath := map[string][]entry{}
	var files []string
	for _, e := range j.Entries {
		if all || e.Client == client || e.Client == "" && wasLast {
			if byPath[e.Path] = append(byPath[e.Path], e); len(byPath[e.Path]) == 1 {
				files = append(files, e.Path)
			}
		}
	}
	for _, path := range files {
		if failure := restore(done, path, byPath[path]); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s still has what setup put there: %w: correct that, and run `effort uninstall`", path, failure))
			continue
		}
		j.Entries = slices.DeleteFunc(j.Entries, func(e entry) bool { return e.Path == path })
	}
	if len(j.Clients)+len(j.Entries) == 0 {
		err = errors.Join(err, baseline.Remove(paths.Data))
	}
	if len(files) == 0 && len(j.Clients) == before {
		return nil
	}
	return errors.Join(err, j.save())
}

// restore undoes a file's entries, newest first, in one write.
func restore(done *install.Result, path string, entries []entry) error {
	file, err := settingsfile.Read(path)
	if err != nil {
		return err
	}
	var restored, kept []string
	for _, e := range slices.Backward(entries) {
		switch now := file.Get(e.Key); {
		case same(now, e.After):
			if err := e.undo(file); err != nil {
				return err
			}
			restored = append(restored, e.Key.String())
		case !same(now, e.Before) && !slices.Contains(restored, e.Key.String()):
			kept = append(kept, e.Key.String())
		}
	}
	if len(restored) > 0 {
		if err := entries[0].write(file); err != nil {
			return err
		}
		done.Paths = append(done.Paths, path)
		done.Say("Restored %s in %s.", listOnce(restored), path)
	}
	if len(kept) > 0 {
		done.Say("Kept %s in %s, which you have changed since setup.", listOnce(kept), path)
	}
	return nil
}

func listOnce(keys []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), ", ")
}

func (e entry) undo(file *settingsfile.File) error {
	if e.Before != "" {
		return file.Set(e.Key, e.Before)
	}
	file.Remove(e.Key)
	for i := 1; i <= e.MadeObjects; i++ {
		if above := e.Key[:len(e.Key)-i]; isEmpty([]byte(file.Get(above))) {
			file.Remove(above)
		}
	}
	return nil
}

// write takes the first entry for a file. If nothing is left in it, it becomes absent or blank as it was then.
func (e entry) write(file *settingsfile.File) error {
	switch text := file.Bytes(); {
	case e.MadeFile && isEmpty(text):
		return atomicfile.Remove(file.Path)
	case e.WasBlank && isEmpty(text):
		blank, _, _ := bytes.Cut(text, []byte("{"))
		return file.WriteText(blank)
	}
	return file.Write()
}

func isEmpty(text []byte) bool { return len(bytes.Trim(text, "{} \t\r\n")) == 0 }
