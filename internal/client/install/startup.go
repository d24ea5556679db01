package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"effort/internal/support/atomicfile"
)

const (
	opening = "# >>> effort >>>"
	closing = "# <<< effort <<<"
	// The block notes what else was done for it, so that its removal can undo that.
	madeFile    = "# effort made this file."
	endedLine   = "# effort ended the line above this block."
	explanation = "# `effort uninstall CLIENT` removes a function."
)

// startup is a startup file with our block. Each line keeps its own end. Ours end in a bare line feed, as shells require.
type startup struct {
	path  string
	lines []string
}

// AddFunction gives a client a function in the file, in place of any earlier one.
func AddFunction(shell Shell, path, client, program string) error {
	if strings.ContainsAny(program, "\r\n") {
		return fmt.Errorf("the path %q holds a line break: move effort to another folder", program)
	}
	file, err := readStartup(path)
	if err != nil {
		return err
	}
	at, err := file.cut(client)
	if err != nil {
		return err
	}
	if at < 0 {
		at = file.marker(closing)
	}
	file.lines = slices.Insert(file.lines, at, shell.function(client, program)+"\n")
	return file.write()
}

// RemoveFunction reports whether the file had a function for the client. The block goes with the last one.
func RemoveFunction(path, client string) (removed bool, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	file, err := readStartup(path)
	if err != nil {
		return false, err
	}
	if at, err := file.cut(client); at < 0 || err != nil {
		return false, err
	}
	err = file.write()
	return err == nil, err
}

// readStartup gives a file with no block a new one at its end.
func readStartup(path string) (*startup, error) {
	content, err := os.ReadFile(path)
	text, notes := string(content), ""
	switch {
	case errors.Is(err, fs.ErrNotExist):
		notes = madeFile + "\n"
	case err != nil:
		return nil, fmt.Errorf("%w: make it a file that you can read, or name another shell with --shell", err)
	}
	file := &startup{path, slices.Collect(strings.Lines(text))}
	switch start, end := file.marker(opening), file.marker(closing); {
	case start < 0 && end < 0:
		if text != "" && !strings.HasSuffix(text, "\n") {
			text, notes = text+"\n", endedLine+"\n"
		}
		file.lines = slices.Collect(strings.Lines(text + opening + "\n" + notes + explanation + "\n" + closing + "\n"))
	case start < 0 || end < start:
		return nil, fmt.Errorf("%s has a broken block: it must run from %q to %q; repair or remove it", path, opening, closing)
	}
	return file, nil
}

func (s *startup) marker(marker string) int {
	return slices.IndexFunc(s.lines, func(line string) bool { return strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")) == marker })
}

// cut takes the client's function out of the block, and returns where it was, or -1.
// It fails for a function of ours that it cannot take out cleanly.
func (s *startup) cut(client string) (at int, err error) {
	at = -1
	for _, def := range slices.Backward(definitions(s.lines, client)) {
		inBlock := def.start > s.marker(opening) && def.start < s.marker(closing)
		switch {
		case inBlock && def.standsAlone && def.end <= s.marker(closing):
			s.lines, at = slices.Delete(s.lines, def.start, def.end), def.start
		case inBlock || def.isOurs:
			return -1, fmt.Errorf("%s is left as it is, because effort cannot safely take its %s function out of the code around it: remove that function yourself, at line %d",
				s.path, client, def.start+1)
		}
	}
	return at, nil
}

func (s *startup) write() (err error) {
	start, end := s.marker(opening), s.marker(closing)
	text, notes := strings.Join(s.lines, ""), map[string]bool{}
	if !slices.ContainsFunc(s.lines[start+1:end], func(line string) bool {
		line = strings.TrimSpace(line)
		notes[line] = true
		return !slices.Contains([]string{"", madeFile, endedLine, explanation}, line)
	}) {
		text = strings.Join(slices.Concat(s.lines[:start], s.lines[end+1:]), "")
		if end == len(s.lines)-1 && notes[endedLine] {
			text = strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
		}
	}
	if text == "" && notes[madeFile] {
		err = atomicfile.Remove(s.path)
	} else {
		err = atomicfile.Write(s.path, []byte(text))
	}
	if err != nil {
		return fmt.Errorf("%w: it is unchanged, so make room on the disk or make it writable, and try again", err)
	}
	return nil
}
