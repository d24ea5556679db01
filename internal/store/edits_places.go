package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"effort/internal/door/proxy/editlog"
	"effort/internal/wire"
)

// A file beside the database lists the places at which edits were made, one hash a line. It is read only when
// the database cannot be, so that a conversation which never had an edit goes on.
const placesSuffix = ".places"

func (s *Store) notePlaces(nodes []editlog.Node) error {
	var lines []byte
	for _, node := range nodes {
		if node.Edit.At != (wire.Hash{}) {
			lines = append(lines, node.Edit.At.String()+"\n"...)
		}
	}
	if len(lines) == 0 || s.Shared() {
		return nil
	}
	list, err := os.OpenFile(s.path+placesSuffix, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = list.Write(lines)
	return errors.Join(err, list.Close())
}

// MayHaveEdited implements editlog.Store. A list that is damaged rules nothing out.
func (s *Store) MayHaveEdited(places []wire.Hash) bool {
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
	edited := map[wire.Hash]bool{}
	for line := range bytes.FieldsSeq(list) {
		var place wire.Hash
		if len(line) != 2*len(place) || place.UnmarshalText(line) != nil {
			return true
		}
		edited[place] = true
	}
	return slices.ContainsFunc(places, func(place wire.Hash) bool { return edited[place] })
}
