package config

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"effort/internal/router/level"
	"effort/internal/support/spelling"
)

// Scalar returns a reader of one value, which a stronger source replaces.
func Scalar[T any](parse func(text string) (T, error)) Reader[T] {
	return func(v Value, soFar T) (T, error) {
		text, err := v.Text()
		if err != nil {
			return soFar, err
		}
		return parse(text)
	}
}

// List returns a reader of a list, or of text that commas separate.
func List[T any](item Reader[T]) Reader[[]T] {
	return func(v Value, _ []T) (list []T, err error) {
		for _, each := range v.Items() {
			var value T
			if value, err = item(each, value); err != nil {
				return nil, err
			}
			list = append(list, value)
		}
		return list, nil
	}
}

// OneOf returns a reader of one of the given words.
func OneOf[T ~string](choices ...T) Reader[T] {
	return Scalar(func(text string) (T, error) { return Choose(text, choices...) })
}

// Choose returns the choice that text names in any letter case, or an error that suggests one.
func Choose[T ~string](text string, choices ...T) (T, error) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if names[i] = string(choice); normalKey(text) == normalKey(names[i]) {
			return choice, nil
		}
	}
	return "", &choiceError{text, names}
}

// choiceError is a word that is none of the choices.
type choiceError struct {
	text    string
	choices []string
}

func (e *choiceError) Error() string {
	if nearest, found := spelling.Nearest(e.text, e.choices); found && len(e.choices) > 1 {
		return fmt.Sprintf("unknown value %.80q: did you mean %q? Use %s", e.text, nearest, spelling.Or(e.choices))
	}
	return fmt.Sprintf("unknown value %.80q: use %s", e.text, spelling.Or(e.choices))
}

// Level returns a reader of the levels from lowest to highest.
func Level(lowest, highest level.Level) Reader[level.Level] {
	var names []string
	for l := lowest; l <= highest; l++ {
		names = append(names, l.String())
	}
	return Scalar(func(text string) (level.Level, error) {
		name, err := Choose(text, names...)
		return level.FromWire(name), err
	})
}

// limited returns a reader of the values that accept takes. Wanted describes them, as in "a number from 0 to 1".
func limited[T any](wanted string, parse func(string) (T, error), accept func(T) bool) Reader[T] {
	return Scalar(func(text string) (none T, _ error) {
		if value, err := parse(text); err == nil && accept(value) {
			return value, nil
		}
		return none, fmt.Errorf("cannot use %.80q: give %s", text, wanted)
	})
}

// Number returns a reader of the numbers that accept takes, which wanted describes.
func Number(wanted string, accept func(float64) bool) Reader[float64] {
	parse := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	return limited(wanted, parse, func(n float64) bool { return !math.IsNaN(n) && accept(n) })
}

// Whole returns a reader of the whole numbers from lowest to highest.
func Whole(lowest, highest int) Reader[int] {
	return limited(fmt.Sprintf("a whole number from %d to %d", lowest, highest), strconv.Atoi, func(n int) bool { return lowest <= n && n <= highest })
}

// BoolArg is the Arg of a yes-or-no setting.
const BoolArg = "BOOL"

var (
	yesWords = []string{"true", "1", "yes", "on"}
	noWords  = []string{"false", "0", "no", "off"}
)

// IsYesOrNo reports whether Bool reads a word.
func IsYesOrNo(word string) bool {
	return slices.Contains(slices.Concat(yesWords, noWords), strings.ToLower(strings.TrimSpace(word)))
}

// Bool returns a reader of true and false, and of the words that variables often use for them.
func Bool() Reader[bool] {
	return Scalar(func(text string) (bool, error) {
		switch word := strings.ToLower(text); {
		case slices.Contains(yesWords, word):
			return true, nil
		case slices.Contains(noWords, word):
			return false, nil
		default:
			return false, fmt.Errorf("cannot use %.80q: give true or false", text)
		}
	})
}

// Duration is Number for times such as "5m".
func Duration(wanted string, accept func(time.Duration) bool) Reader[time.Duration] {
	return limited(wanted, func(text string) (time.Duration, error) {
		return time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	}, accept)
}

var positiveTime = Duration(`a time such as "5m" or "1h"`, func(d time.Duration) bool { return d > 0 })

var readWait = Duration("a time with its unit, such as 30s or 5m", func(d time.Duration) bool { return d >= 0 })

// parseListen takes a missing host for loopback, never for every interface.
func parseListen(text string) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(text, "http://"), "/")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", fmt.Errorf("cannot use %.80q: give a host and a port, such as 127.0.0.1:8419", text)
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// Text returns a reader that takes any text.
func Text() Reader[string] { return Scalar(func(text string) (string, error) { return text, nil }) }

// Path reads a file's name. A relative one in the config file starts from that file's folder, never from a repository.
func Path(v Value, _ string) (string, error) {
	path, err := v.Text()
	if rest, underHome := strings.CutPrefix(path, "~/"); underHome {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if path != "" && !filepath.IsAbs(path) && v.Origin.Source == FromFile {
		path = filepath.Join(filepath.Dir(v.Origin.Name), path)
	}
	return path, err
}
