package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// file is the state of a path. The zero value is one where nothing is.
type file struct {
	exists bool
	mode   fs.FileMode
	// sum stands for a regular file's content, and target is a symbolic link's.
	sum    xxh3.Uint128
	target string

	size     int64
	modified time.Time
	// source is where the content could be read when the state was taken. It is empty if that was refused.
	source           string
	tracked, ignored bool
}

// large is the size from which a file is not read again while its size and time stay the same.
const large = 8 << 20

// look returns the state of a path. Earlier is what it was before, if that is known.
func look(path string, earlier file) (file, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file{}, nil
	} else if err != nil {
		return file{}, err
	}
	f := file{exists: true, mode: info.Mode(), size: info.Size(), modified: info.ModTime(), source: path}
	switch {
	case f.isLink():
		f.target, err = os.Readlink(path)
	case !f.isRegular():
	case f.size >= large && f.size == earlier.size && f.modified.Equal(earlier.modified) && earlier.source != "":
		f.sum = earlier.sum
	default:
		if f.sum, err = stream(io.Discard, path); errors.Is(err, fs.ErrPermission) {
			f.sum, f.source, err = xxh3.Uint128{}, "", nil
		}
	}
	return f, err
}

func (f file) isRegular() bool { return f.exists && f.mode.IsRegular() }
func (f file) isLink() bool    { return f.mode&fs.ModeSymlink != 0 }

func (f file) sameContent(other file) bool {
	return f.exists == other.exists && f.mode.Type() == other.mode.Type() && f.sum == other.sum && f.target == other.target
}

func (f file) same(other file) bool {
	return f.sameContent(other) && (!f.isRegular() || f.mode == other.mode)
}

// moved has a link that leads into one tree by its full path lead into another.
func (f file) moved(from, to Tree) file {
	if rest, inside := strings.CutPrefix(f.target, from.root); inside && (rest == "" || os.IsPathSeparator(rest[0])) {
		f.target = to.root + rest
	}
	return f
}

// leadsOutOf returns the full path that a link of a tree leads to, if that is outside the tree.
func (f file) leadsOutOf(t Tree, name string) string {
	target := f.target
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(t.path(name)), target)
	}
	if inside, err := filepath.Rel(t.root, target); !f.isLink() || err == nil && filepath.IsLocal(inside) {
		return ""
	}
	return target
}

var errChanged = errors.New("it changed while it was read")

// writeTo fails if the source no longer holds the content.
func (f file) writeTo(w io.Writer) error {
	if f.source == "" {
		return fs.ErrPermission
	}
	sum, err := stream(w, f.source)
	if err == nil && sum != f.sum {
		return fmt.Errorf("%s: %w", f.source, errChanged)
	}
	return err
}

// create makes the file at a path where nothing is. What a failure leaves there is the caller's to remove.
func (f file) create(path string) error {
	switch {
	case f.isLink():
		return write(func() error { return os.Symlink(f.target, path) })
	case f.mode.IsDir():
		return write(func() error { return os.Mkdir(path, f.mode.Perm()) })
	}
	if err := f.fill(path, os.O_CREATE|os.O_EXCL); err != nil {
		return err
	}
	return write(func() error { return os.Chmod(path, f.mode) })
}

// fill writes the content over what is at a path, so that the file keeps its links, owner and attributes. It cuts
// the file to size last, so that it gives up no space that it may need back.
func (f file) fill(path string, flags int) error {
	return write(func() error {
		out, err := os.OpenFile(path, os.O_WRONLY|flags, 0o600)
		if err != nil {
			return err
		}
		if err := f.writeTo(out); err != nil {
			return errors.Join(err, out.Close())
		}
		end, err := out.Seek(0, io.SeekCurrent)
		if err == nil {
			err = write(func() error { return out.Truncate(end) })
		}
		return errors.Join(err, out.Close())
	})
}

func stream(w io.Writer, path string) (xxh3.Uint128, error) {
	in, err := os.Open(path)
	if err != nil {
		return xxh3.Uint128{}, err
	}
	defer in.Close()
	hash := xxh3.New()
	_, err = io.Copy(io.MultiWriter(hash, w), in)
	return hash.Sum128(), err
}
