package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func hasOtherNames(fs.FileInfo) bool { return false }

func keepOwner(*os.File, fs.FileInfo) error { return nil }

func cannotReplace(err error) bool { return errors.Is(err, fs.ErrPermission) }
