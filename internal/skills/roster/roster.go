package roster

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"effort/internal/classify/systemone"
)

const (
	skillFile    = "SKILL.md"
	maxFileBytes = 1 << 20
)

var (
	errNoFile     = errors.New("the folder has no SKILL.md, or its link is broken: add one")
	errOutside    = errors.New("it links to a file outside the repository, which is never read: copy the skill in")
	errCredential = errors.New("it links to a file that may hold credentials, which is never read")
	errOverridden = errors.New("skillOverrides in the settings hides it from the model")
	errNotAFile   = errors.New("it is not a regular file: replace it with one")
	errTooLarge   = fmt.Errorf("it is over %d MiB: move the bulk to other files", maxFileBytes>>20)
)

// Roster is the skills of one place of work. It must not be changed.
type Roster struct {
	// Hash changes with the skills' sources, names and descriptions.
	Hash string `json:"hash"`
	// Skills are in the order of their names.
	Skills  []Skill   `json:"skills"`
	LeftOut []LeftOut `json:"left_out"`
}

// LeftOut is a skill, or a plugin's worth of them, that is never suggested.
type LeftOut struct {
	// Name can be any text.
	Name   string `json:"name"`
	Source Source `json:"source"`
	Path   string `json:"path"`
	Why    string `json:"why"`
}

// New returns a roster of these skills, which it sorts.
func New(skills []Skill, leftOut []LeftOut) *Roster {
	slices.SortFunc(skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	hash := sha256.New()
	for _, skill := range skills {
		fmt.Fprintln(hash, skill.Source, skill.Name, skill.Description)
	}
	return &Roster{fmt.Sprintf("%.6x", hash.Sum(nil)), append([]Skill{}, skills...), append([]LeftOut{}, leftOut...)}
}

// Find returns the skill of that name.
func (r *Roster) Find(name string) (Skill, bool) {
	i, found := slices.BinarySearchFunc(r.Skills, name, func(s Skill, name string) int { return cmp.Compare(s.Name, name) })
	if !found {
		return Skill{}, false
	}
	return r.Skills[i], true
}

// NameOf returns the name of the skill that a call by this name runs. A name that it does not know stays as it is.
func (r *Roster) NameOf(called string) string {
	if _, found := r.Find(called); !found {
		for _, skill := range r.Skills {
			plugin := skill.Name[:strings.LastIndex(skill.Name, ":")+1]
			if skill.Alias != "" && (called == skill.Alias || called == plugin+skill.Alias) {
				return skill.Name
			}
		}
	}
	return called
}

// Loader reads rosters, and reads a file again only when it has changed. The zero value is ready, and it is safe
// for concurrent use.
type Loader struct {
	mu    sync.Mutex
	files map[fileKey]loadedFile
	last  *Roster
}

type fileKey struct{ path, within string }

type loadedFile struct {
	info  fs.FileInfo
	skill Skill
	err   error
}

// Load returns the same pointer for as long as nothing changes. What it cannot use is in LeftOut.
func (l *Loader) Load(where Where) *Roster {
	l.mu.Lock()
	defer l.mu.Unlock()
	skillDirs, leftOut := where.skillDirs()
	files, holders := map[fileKey]loadedFile{}, map[string]string{}
	var skills []Skill
	for _, skillDir := range skillDirs {
		folders, err := skillDir.folders()
		if err != nil {
			leftOut = append(leftOut, LeftOut{"*", skillDir.source, skillDir.dir, err.Error()})
		}
		for _, folder := range folders {
			key := fileKey{filepath.Join(skillDir.dir, folder, skillFile), skillDir.within}
			file := loadedFile{err: errName}
			if validName(folder) || skillDir.isRoot {
				file = l.load(key)
				files[key] = file
			}
			skill := file.skill
			if skillDir.isRoot {
				folder = cmp.Or(skill.Alias, skillDir.plugin)
			}
			if override := skillDir.overrides[folder]; override == "off" || override == "user-invocable-only" {
				file.err = errOverridden
			}
			skill.Name, skill.Source, skill.Path = strings.TrimPrefix(skillDir.plugin+":"+folder, ":"), skillDir.source, key.path
			if holder, hidden := holders[skill.Name]; hidden {
				file.err = fmt.Errorf("%s has the same name, and comes first", holder)
			} else if file.info != nil {
				// The client loads the first one even where we refuse it.
				holders[skill.Name] = skill.Path
			}
			if file.err != nil {
				leftOut = append(leftOut, LeftOut{skill.Name, skill.Source, skill.Path, file.err.Error()})
			} else {
				skills = append(skills, skill)
			}
		}
	}
	roster := New(skills, leftOut)
	if l.last == nil || !slices.Equal(roster.Skills, l.last.Skills) || !slices.Equal(roster.LeftOut, l.last.LeftOut) {
		l.last = roster
	}
	l.files = files
	return l.last
}

// folders returns the names in the folder that may be skills.
func (p skillDir) folders() (names []string, err error) {
	if p.only != "" {
		return []string{p.only}, nil
	}
	resolved, err := filepath.EvalSymlinks(p.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && !isWithin(resolved, p.within) {
		return nil, errOutside
	}
	entries, err := os.ReadDir(p.dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.Type().IsRegular() && !strings.HasPrefix(name, ".") && !p.keepsElse(name) {
			names = append(names, name)
		}
	}
	return names, unreadable(err)
}

// keepsElse reports whether a folder among the user's skills is a plugin, or the client's copies of an account's skills.
func (p skillDir) keepsElse(name string) bool {
	folder := filepath.Join(p.dir, name)
	return p.source == User && (name == "synced" || !exists(filepath.Join(folder, skillFile)) && exists(manifestOf(folder)))
}

func (l *Loader) load(key fileKey) loadedFile {
	info, err := os.Stat(key.path)
	if errors.Is(err, fs.ErrNotExist) {
		return loadedFile{err: errNoFile}
	} else if err != nil {
		return loadedFile{err: unreadable(err)}
	}
	if old := l.files[key]; old.err == nil && old.info != nil && os.SameFile(old.info, info) &&
		old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old
	}
	skill, err := readSkill(key)
	return loadedFile{info, skill, err}
}

func readSkill(key fileKey) (Skill, error) {
	resolved, err := filepath.EvalSymlinks(key.path)
	switch {
	case err != nil:
		return Skill{}, unreadable(err)
	case !isWithin(resolved, key.within):
		return Skill{}, errOutside
	case filepath.Base(resolved) != skillFile && (systemone.IsCredentialFile(resolved) || strings.Contains(filepath.ToSlash(resolved), "/.git/")):
		return Skill{}, errCredential
	}
	text, err := readFile(resolved)
	if err != nil {
		return Skill{}, err
	}
	return parse(text)
}

// isWithin is true of any path when there is no folder to keep to.
func isWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return folder == "" || err == nil && filepath.IsLocal(relative)
}

// readFile refuses a pipe, on which it would wait for ever.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, errNotAFile
	case info.Size() > maxFileBytes:
		return nil, errTooLarge
	}
	text, err := os.ReadFile(path)
	return text, unreadable(err)
}

// unreadable drops the path, which is shown beside the reason.
func unreadable(err error) error {
	if pathErr, is := errors.AsType[*fs.PathError](err); is {
		return fmt.Errorf("it cannot be read (%w): check it and its permissions", pathErr.Err)
	}
	return err
}
