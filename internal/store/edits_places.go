package store

import (
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"effort/internal/store/row"
)

// A file beside the database lists the places at which edits were made, one hash a line. It is read only when
// the database cannot be, so that a conversation which never had an edit goes on.
const placesSuffix = ".places"

const hashBytes = 16

func (s *Store) notePlaces(writes []*write) error {
	var lines []byte
	for _, w := range writes {
		if edit, _ := w.value.(row.Edit); edit.At != "" {
			lines = append(lines, edit.At+"\n"...)
		}
	}
	if len(lines) == 0 || s.Shared() {
		return nil
	}
	list, err := os.OpenFile(s.path+placesSuffix, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	written, err := list.Write(lines)
	if end, _ := list.Seek(0, io.SeekCurrent); err != nil && written > 0 {
		// Half a line would damage the list for good.
		_ = os.Truncate(list.Name(), end-int64(written))
	}
	return errors.Join(err, list.Close())
}

// MayHaveEdited implements editlog.Store. A list that is damaged rules nothing out.
func (s *Store) MayHaveEdited(places []string) bool {
	if s.Shared() {
		// Any other machine may have made one.
		return true
	}
	list, err := os.ReadFile(s.path + placesSuffix)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false
	}
	if err != nil || len(list) == 0 {
		return true
	}
	edited := map[string]bool{}
	for line := range strings.FieldsSeq(string(list)) {
		if hash, err := hex.DecodeString(line); err != nil || len(hash) != hashBytes {
			return true
		}
		edited[line] = true
	}
	return slices.ContainsFunc(places, func(place string) bool { return edited[place] })
}
