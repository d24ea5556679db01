package codex

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"effort/internal/support/atomicfile"
	"effort/internal/support/shellword"
)

const (
	launcherFolder = "effort"
	launcherName   = "codex"
	launcherMark   = `# Written by "effort install codex", and removed by "effort uninstall codex".`
)

// A host speaks the protocol of the Codex that it ships, so that copy comes before the one in PATH.
// The trial start keeps a mistake in effort's config from taking Codex down with it.
const launcherScript = `#!/bin/sh
# Starts Codex through effort, or bare if effort is gone or does not start.
` + launcherMark + `
effort=%s
codex=
for copy in %s; do
  if [ -x "$copy" ] && { [ -z "$codex" ] || [ "$copy" -nt "$codex" ]; } && "$copy" --version </dev/null >/dev/null 2>&1; then
    codex=$copy
  fi
done
[ -n "$codex" ] || codex=$(command -v codex) || codex=%s
if [ -x "$effort" ] && "$effort" run --program "$codex" codex --version </dev/null >/dev/null; then
  exec "$effort" run --program "$codex" codex "$@"
fi
exec "$codex" "$@"
`

// writeLauncher takes the host's own copies of Codex as shell patterns.
func writeLauncher(path, program, copies string) error {
	// A host's PATH is often shorter than a terminal's.
	lastResort, err := exec.LookPath("codex")
	if err != nil {
		lastResort = "codex"
	}
	err = atomicfile.WriteProgram(path, fmt.Appendf(nil, launcherScript, shellword.Quote(program), copies, shellword.Quote(lastResort)))
	if err != nil {
		return fmt.Errorf("%w: make room on that disk, or make the folder writable", err)
	}
	return nil
}

// isLauncher knows a launcher under any CODEX_HOME: by its name, and by its text unless it is gone or empty.
func isLauncher(path string) bool {
	name := filepath.Base(path)
	named := name == launcherName || slices.ContainsFunc(editors, func(e editor) bool { return name == e.launcherName() })
	if !named || !filepath.IsAbs(path) || filepath.Base(filepath.Dir(path)) != launcherFolder {
		return false
	}
	script, err := os.ReadFile(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && len(script) == 0 || bytes.Contains(script, []byte(launcherMark))
}

var launcherProgram = regexp.MustCompile(`(?s)\neffort=(.*?)\ncodex=\n`)

// checkLauncher says what a host that starts the launcher gets in place of a routed Codex.
func checkLauncher(path string) error {
	script, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("is gone, so Codex cannot start there")
	}
	word := launcherProgram.FindSubmatch(script)
	if word == nil {
		return errors.New("is damaged")
	}
	if _, err := exec.LookPath(path); err != nil {
		return errors.New("is not executable, so Codex cannot start there")
	}
	program := shellword.Unquote(string(word[1]))
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("needs %s, which is gone, so Codex runs unrouted there", program)
	}
	return nil
}
