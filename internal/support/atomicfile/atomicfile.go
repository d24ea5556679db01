// Package atomicfile changes a file whole or not at all, whatever fails and whoever reads it meanwhile.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Fault is set only by tests, and asked before each step that changes the disk. Its error stands for the step's own.
var Fault func() error

func step(do func() error) error {
	if Fault != nil {
		if err := Fault(); err != nil {
			return err
		}
	}
	return do()
}

// Write keeps an existing file's permissions, owner and links, and refuses one that is read-only.
// A new file, and any folder made for it, is its owner's alone.
func Write(path string, content []byte) error { return write(path, content, 0) }

// WriteProgram is Write for a file that its owner must be able to run.
func WriteProgram(path string, content []byte) error { return write(path, content, 0o700) }

func write(path string, content []byte, atLeast fs.FileMode) error {
	target := Target(path)
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = replace(target, content, 0o600|atLeast, nil)
	case err == nil && !old.Mode().IsRegular():
		err = errors.New("it is not a plain file")
	case err == nil:
		err = rewrite(target, content, old.Mode().Perm()|atLeast, old)
	}
	if cause, is := errors.AsType[*fs.PathError](err); is {
		err = cause.Err // It may name the temporary file.
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// Target follows links, also to a file that does not exist yet.
func Target(path string) string {
	const mostLinks = 40
	for range mostLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(next) {
			next = filepath.Join(dir, next)
		}
		path = next
	}
	return path
}

func rewrite(path string, content []byte, mode fs.FileMode, old fs.FileInfo) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if !hasOtherNames(old) {
		// A file in a closed folder, another owner's or a mounted one can be written but not replaced.
		if err := replace(path, content, mode, old); !cannotReplace(err) {
			return err
		}
	}
	return overwrite(path, content)
}

func replace(path string, content []byte, mode fs.FileMode, old fs.FileInfo) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(keepOwner(temp, old), temp.Chmod(mode)); err != nil {
		return errors.Join(err, temp.Close())
	}
	if err := errors.Join(writeAt(temp, content, 0), temp.Close()); err != nil {
		return err
	}
	return step(func() error { return os.Rename(temp.Name(), path) })
}

// overwrite changes the file in place. It grows the file first, so that a full disk is met before an old byte is lost.
func overwrite(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	shared := min(len(old), len(content))
	if err := writeAt(file, content[shared:], shared); err != nil {
		return errors.Join(err, file.Truncate(int64(len(old))))
	}
	if err = writeAt(file, content[:shared], 0); err == nil {
		err = step(func() error { return file.Truncate(int64(len(content))) })
	}
	if err != nil {
		_, again := file.WriteAt(old, 0)
		return errors.Join(err, again, file.Truncate(int64(len(old))))
	}
	return nil
}

func writeAt(file *os.File, content []byte, offset int) error {
	if _, err := file.WriteAt(content, int64(offset)); err != nil {
		return err
	}
	// Some file systems report a full disk only here.
	return step(file.Sync)
}

// Remove removes a file, and not the link that leads to it.
func Remove(path string) error { return step(func() error { return os.Remove(Target(path)) }) }

// ReplaceFolder puts in place of a folder what fill has written into a new one. A nil fill only removes it.
func ReplaceFolder(path string, fill func(dir string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	fresh, old := filepath.Join(work, "new"), filepath.Join(work, "old")
	if fill == nil {
		return step(func() error { return os.Rename(path, old) })
	}
	if err := step(func() error { return fill(fresh) }); err != nil {
		return err
	}
	if err := step(func() error { return os.Rename(path, old) }); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err = step(func() error { return os.Rename(fresh, path) }); err != nil {
		_ = os.Rename(old, path) // There may have been none.
	}
	return err
}
