package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// HomeVariable names one folder for all of the program's files.
const HomeVariable = "EFFORT_HOME"

const (
	programName = "effort"
	fileName    = "config.toml"
)

// Paths says where the program's files are. None of them need exist.
type Paths struct {
	// Config is the settings file.
	Config string `json:"config"`
	// Data is the folder of the store and the fault log.
	Data string `json:"data"`
	// FromVariable says that EFFORT_HOME chose both.
	FromVariable bool `json:"from_variable"`
	// InProject says that Config lies in the project being worked on. A repository can point EFFORT_HOME,
	// XDG_CONFIG_HOME or HOME at a file that it ships, so such a file is not taken for the user's own.
	InProject bool `json:"in_project"`
}

// PathsIn returns the paths with everything in one folder.
func PathsIn(home string) Paths { return Paths{Config: filepath.Join(home, fileName), Data: home} }

// Store returns the path of the SQLite database.
func (p Paths) Store() string { return filepath.Join(p.Data, "effort.db") }

// Log returns the path of the log of the program's own faults.
func (p Paths) Log() string { return filepath.Join(p.Data, "effort.log") }

// FindPaths returns this process's paths: under EFFORT_HOME, or else in the platform's usual folders.
func FindPaths() (Paths, error) {
	paths, err := choosePaths()
	if err != nil {
		return Paths{}, fmt.Errorf("find a folder for effort's files: %w: set %s to one", err, HomeVariable)
	}
	paths.InProject = inProject(paths.Config)
	return paths, nil
}

func choosePaths() (Paths, error) {
	if home := strings.TrimSpace(os.Getenv(HomeVariable)); home != "" {
		home, err := filepath.Abs(home)
		paths := PathsIn(home)
		paths.FromVariable = true
		return paths, err
	}
	configDir, err := os.UserConfigDir()
	if err != nil {
		return Paths{}, err
	}
	dataDir, err := userDataDir()
	return Paths{Config: filepath.Join(configDir, programName, fileName), Data: filepath.Join(dataDir, programName)}, err
}

func userDataDir() (string, error) {
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		// This is LocalAppData. A database must not roam.
		return os.UserCacheDir()
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// inProject reports whether a file is inside the working directory or a repository around it.
// A folder that holds the account's home is no project, even under version control.
func inProject(file string) bool {
	if _, err := os.Lstat(file); err != nil {
		return false
	}
	workDir, err := os.Getwd()
	if err != nil {
		return true
	}
	account, err := user.Current()
	for dir := workDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if err == nil && contains(dir, account.HomeDir) {
			break
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); (err == nil || dir == workDir) && contains(dir, file) {
			return true
		}
	}
	return false
}

// contains compares folders by identity, so that neither links nor letter case can hide a path.
func contains(dir, path string) bool {
	want, err := os.Stat(dir)
	if err != nil {
		return false
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if got, err := os.Stat(path); err == nil && os.SameFile(want, got) {
			return true
		}
	}
	return false
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
