package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrNotRestored marks a failure of Apply after which the files could not all be put back.
var ErrNotRestored = errors.New("not every file could be put back")

// Apply makes a change to the files as they are now, wholly or not at all, and cannot be interrupted. Edits made
// since to other lines of a file are kept. Any other difference from what the change expects is an error.
func (t Tree) Apply(c Change) error {
	tx := &transaction{Tree: t, folders: c.to.folders}
	defer tx.merged.Remove()
	// Removals go first, since a file may take a folder's place, or differ from another only in letter case.
	for _, written := range []bool{false, true} {
		for _, name := range c.names {
			if c.to.Has(name) != written {
				continue
			}
			if err := tx.change(name, c.from.files[name], c.to.files[name]); err != nil {
				if cause, is := errors.AsType[*fs.PathError](err); is && strings.Contains(cause.Path, sparePrefix) {
					err = cause.Err // The spare's name would only mislead.
				}
				return tx.rollBack(fmt.Errorf("%s: %w", name, err))
			}
		}
	}
	tx.commit(c)
	return nil
}

// transaction keeps whatever it replaces beside its old place, so that going back needs no free space.
type transaction struct {
	Tree
	folders realFolders
	undo    []func() error
	// spare holds the old files.
	spare  []string
	merged Backup
}

const sparePrefix = ".effort-old-"

var errEdited = errors.New("yours differs from the one that the change was made to")

func (tx *transaction) change(name string, before, after file) error {
	at := tx.path(name)
	if !after.exists && !(realFolders{}).has(tx.Tree, path.Dir(name)) {
		return nil
	}
	if err := tx.makeParents(path.Dir(name)); err != nil {
		return err
	}
	now, err := look(at, file{})
	switch {
	case err != nil:
		return err
	case now.isRegular() && before.isRegular() && after.isRegular():
		return tx.edit(at, before, now, after)
	case now.sameContent(after):
		return nil
	case now.mode.IsDir() && !before.exists:
		if err := tx.checkEmptied(name); err != nil {
			return err
		}
	case !now.sameContent(before):
		return errEdited
	}
	if now.exists {
		spare := tx.spareFor(at)
		if err := tx.do(func() error { return os.Rename(at, spare) }, func() error { return os.Rename(spare, at) }); err != nil {
			return err
		}
	}
	if !after.exists {
		return nil
	}
	// It is made under another name, so that nobody sees half of it.
	fresh := tx.spareFor(at)
	if err := after.create(fresh); err != nil {
		_ = os.Remove(fresh) // It may not have come to exist.
		return err
	}
	tx.undo = append(tx.undo, func() error { return os.RemoveAll(fresh) })
	return tx.do(func() error { return os.Rename(fresh, at) }, func() error { return os.Remove(at) })
}

// edit changes a regular file in place.
func (tx *transaction) edit(at string, before, now, after file) (err error) {
	mode := editedMode(before, now, after)
	switch {
	case after.sameContent(before):
		after = now
	case !now.sameContent(before) && !now.sameContent(after):
		if after, err = tx.merge(before, now, after); err != nil {
			return err
		}
	}
	if !now.sameContent(after) {
		if err := tx.overwrite(at, now, after); err != nil {
			return err
		}
	}
	return tx.chmod(at, mode)
}

// editedMode applies the change's bits to the user's. A tool that writes a file anew opens it to all, so with new
// content only the right to run it is added, for those who may read it.
func editedMode(before, now, after file) fs.FileMode {
	added, removed := after.mode&^before.mode, before.mode&^after.mode
	if !after.sameContent(before) {
		added &= now.mode & 0o444 >> 2
	}
	return now.mode&^removed | added
}

func (tx *transaction) overwrite(at string, now, after file) error {
	spare := tx.spareFor(at)
	if err := now.create(spare); err != nil {
		return err
	}
	if err := tx.chmod(at, now.mode|0o200); err != nil {
		return err
	}
	now.source = spare
	tx.undo = append(tx.undo, func() error {
		if current, _ := look(at, file{}); !current.sameContent(now) && now.fill(at, 0) != nil {
			// On a file system that copies on write, a full disk refuses even that.
			if err := os.Rename(spare, at); err != nil {
				return err
			}
		}
		_ = os.Chtimes(at, now.modified, now.modified) // Only the owner may.
		return nil
	})
	if err := after.fill(at, 0); err != nil {
		return err
	}
	// Python and others take a file for unchanged while its size and the second of its time are.
	if info, err := os.Lstat(at); err == nil && info.Size() == now.size && info.ModTime().Unix() == now.modified.Unix() {
		_ = os.Chtimes(at, time.Time{}, now.modified.Truncate(time.Second).Add(time.Second)) // Only the owner may.
	}
	return nil
}

func (tx *transaction) chmod(at string, mode fs.FileMode) error {
	info, err := os.Lstat(at)
	if err != nil || info.Mode() == mode {
		return err
	}
	return tx.do(func() error { return os.Chmod(at, mode) }, func() error { return os.Chmod(at, info.Mode()) })
}

// merge returns a file with both the user's edits and the change's.
func (tx *transaction) merge(before, now, after file) (file, error) {
	args := []string{"merge-file", "--stdout", "--quiet"}
	for _, side := range []file{now, before, after} {
		saved, err := tx.merged.save(side)
		if err != nil {
			return file{}, err
		}
		args = append(args, saved)
	}
	text, err := Tree{root: tx.merged.dir}.pipeGit(context.Background(), nil, "", args...)
	if err != nil {
		return file{}, errors.New("you have edited the same part of it")
	}
	result := filepath.Join(tx.merged.dir, rand.Text())
	if err := write(func() error { return os.WriteFile(result, []byte(text), 0o600) }); err != nil {
		return file{}, err
	}
	return look(result, file{})
}

// makeParents never goes through a symbolic link, which could lead out of the tree.
func (tx *transaction) makeParents(folder string) error {
	if folder == "." {
		return nil
	}
	if err := tx.makeParents(path.Dir(folder)); err != nil {
		return err
	}
	at := tx.path(folder)
	info, err := os.Lstat(at)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return tx.do(func() error { return tx.folders.create(tx.Tree, folder) }, func() error { return os.Remove(at) })
	case err == nil && !info.IsDir():
		return fmt.Errorf("your %s is not a folder", folder)
	}
	return err
}

// checkEmptied refuses a folder that holds more than the change has removed from it.
func (tx *transaction) checkEmptied(folder string) error {
	return filepath.WalkDir(tx.path(folder), func(at string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !slices.Contains(tx.spare, at) {
			return fmt.Errorf("it is to become a file, but your folder also holds %s", at)
		}
		return err
	})
}

func (tx *transaction) spareFor(at string) string {
	spare := filepath.Join(filepath.Dir(at), sparePrefix+rand.Text())
	tx.spare = append(tx.spare, spare)
	return spare
}

func (tx *transaction) do(step, undo func() error) error {
	err := write(step)
	if err == nil {
		tx.undo = append(tx.undo, undo)
	}
	return err
}

// rollBack leaves the old files where they are if any step fails.
func (tx *transaction) rollBack(cause error) error {
	var failures []error
	for _, undo := range slices.Backward(tx.undo) {
		failures = append(failures, undo())
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("%w, and %w (%w): the old ones lie beside them as %s*", cause, ErrNotRestored, err, sparePrefix)
	}
	tx.dropSpares()
	return cause
}

func (tx *transaction) dropSpares() {
	for _, spare := range tx.spare {
		_ = removeAll(spare) // The folder has just let us write.
	}
}

// commit also removes the folders that the change has emptied, as git does.
func (tx *transaction) commit(c Change) {
	tx.dropSpares()
	for _, name := range c.names {
		if c.to.Has(name) {
			continue
		}
		for folder := path.Dir(name); folder != "." && !c.to.Has(folder) && !strings.HasPrefix(tx.prefix, folder+"/"); folder = path.Dir(folder) {
			if (realFolders{}).has(tx.Tree, folder) && os.Remove(tx.path(folder)) != nil {
				break
			}
		}
	}
}
