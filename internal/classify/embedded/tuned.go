package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"effort/internal/classify/embedded/model"
)

// TunedPath returns where a folder keeps the weights that were adapted to its user. The name holds the shipped
// version, so a release with new weights or features leaves an older adaptation unused.
func TunedPath(dir string) string {
	return filepath.Join(dir, "tuned-"+model.Model(weights).Version()+".bin")
}

// Open returns the classifier with the folder's adapted weights, or with the shipped ones if it has none.
// With an error it still returns the shipped one.
func Open(dir string) (*Classifier, error) {
	path := TunedPath(dir)
	tuned, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return New(), nil
	case err != nil:
		return New(), err
	case !model.Model(tuned).Intact():
		return New(), fmt.Errorf("%s is damaged: run `effort eval tune` again, or with --reset", path)
	default:
		return &Classifier{model: tuned}, nil
	}
}
