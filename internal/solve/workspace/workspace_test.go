//go:build unix

package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), identity...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// describe gives each path's mode, number of links and content.
func describe(dir string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		info, name := must(entry.Info()), must(filepath.Rel(dir, path))
		if all[name] = info.Mode().String(); info.Mode().IsRegular() {
			all[name] += fmt.Sprintf(" %d %q", info.Sys().(*syscall.Stat_t).Nlink, must(os.ReadFile(path)))
		} else if !info.IsDir() {
			all[name] += " " + must(os.Readlink(path))
		}
		return nil
	})
	return all
}

// newProject has every kind of uncommitted work.
func newProject(t *testing.T, more string) string {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	project := t.TempDir()
	shell(t, project, `git init -q --template=; mkdir sub .claude; seq 20 > long; echo old > gone; echo base > staged
		printf '*.local*\n' > .gitignore; git add -A; git commit -qm start
		echo staged > staged; git add staged; echo unstaged >> staged; echo new > 'sub/ü b'
		echo forced > forced.local; git add -f forced.local; echo mine > own.local; echo deny > .claude/settings.local.json
		`+more)
	return project
}

// workOnACopy has an agent work on a copy of the project and the user on the project itself, and returns the change.
func workOnACopy(t *testing.T, project, agent, user string) (Tree, Change) {
	var backup Backup
	tree := must(Open(t.Context(), filepath.Join(project, "sub")))
	base := must(tree.State(t.Context(), nil))
	if err := backup.Save(t.Context(), base, func(string) bool { return true }); err != nil {
		t.Fatal(err)
	}
	copied := must(tree.Copy(t.Context(), base, ".claude/settings.local.json"))
	t.Cleanup(func() { _, _ = backup.Remove(), copied.Remove() })
	shell(t, copied.Dir(), "test -f 'ü b'; cd ..; grep deny .claude/settings.local.json; test ! -e own.local; "+agent)
	shell(t, project, user)
	return tree, Compare(base, must(copied.State(t.Context())))
}

func TestAChangeIsAppliedAndAllElseKept(t *testing.T) {
	const submodule = `git init -q lib; (cd lib; echo 1 > f; git add f; git commit -qm lib); git add lib 2> /dev/null`
	for name, c := range map[string]struct{ project, agent, user, then string }{
		"beside the user's edits": {
			agent: `echo agent >> long; rm gone; printf '\0\1' > bin; chmod +x bin; git add -A; git commit -qm mine; git stash list; git branch x`,
			user:  `(echo user; seq 20) > long; echo late > late`,
			then:  `test ! -e gone; test -x bin; test -f late; test "$(sed -n '1p;$p' long | xargs)" = 'user agent'`,
		},
		"git sees the same in the copy": {agent: `git status -s > ../status$$; mv ../status$$ status; git log --format=%s > log`,
			then: `git status -s | grep -v 'status\|log' | cmp - status; grep start log`},
		"modes": {
			project: `echo 1 > key; chmod 600 key; chmod 640 long; chmod 755 gone; chmod 444 staged`,
			agent:   `echo 2 > new; mv new key; echo 21 >> long; chmod 755 long; chmod -x gone; rm staged; echo 3 > staged`,
			then:    `test "$(ls -l gone key long staged | cut -c 2-10 | xargs)" = 'rw-r--r-- rw------- rwxr-x--- r--r--r--'; grep 2 key; grep 3 staged`,
		},
		"private folders": {
			project: `mkdir -m 700 keys; echo 1 > keys/f`,
			agent:   `mv keys moved; mkdir -m 700 new new.local; touch new/f new.local/f`,
			then:    `test "$(ls -ld moved new new.local | cut -c 2-10 | uniq)" = rwx------`,
		},
		"a link out of the project": {project: `echo out > ../far; ln -s ../../far sub/link`, agent: `grep out sub/link`, then: `test "$(readlink sub/link)" = ../../far`},
		"hard links":                {project: `ln long twin; ln long twin.local`, agent: `echo short > long`, then: `test long -ef twin; grep short twin.local`},
		"line ends and filters": {
			project: `printf '* text=auto\n*.up filter=up\n' > .gitattributes; git config filter.up.clean 'tr a-z A-Z'; printf 'a\r\nb\n' > dos; echo low > f.up`,
			agent:   `printf 'c\r\n' >> dos; echo more >> f.up`,
			then:    `printf 'a\r\nb\nc\r\n' | cmp - dos; printf 'low\nmore\n' | cmp - f.up`,
		},
		"files, folders and links swap": {
			project: `mkdir -p d/e far; echo 1 > d/e/f; echo 2 > far/f; ln -s long link; mkdir to-link; echo 3 > to-link/f`,
			agent:   `rm -r d gone link to-link; echo file > d; mkdir gone; echo in > gone/f; echo own > link; ln -s far to-link; ln -s "$PWD/long" absolute`,
			then:    `grep file d; grep in gone/f; test ! -L link; grep 20 long; grep 2 far/f; test -L to-link; test absolute -ef long`,
		},
		"a link by full path":    {project: `ln -s "$(pwd -P)/long" link`, agent: `echo 21 >> link; grep 21 long`, then: `test link -ef long; test "$(grep -c 21 long)" = 1`},
		"an emptied folder goes": {project: `mkdir -p d/e; echo 1 > d/e/f`, agent: `rm -r d`, then: `test ! -e d`},
		"odd names":              {agent: `for n in -rf 'a"b\' ':(top)*' "$(printf 'x\ny')"; do echo 1 > "./$n"; done`, then: `cat ./-rf 'a"b\' ':(top)*' x?y`},
		"a newly ignored file":   {agent: `echo 'sub/' >> .gitignore`, then: `test -f 'sub/ü b'`},
		"a submodule":            {project: submodule, agent: `cd lib; git log | grep lib; echo 2 >> f; echo 3 > g; git commit -qam agent`, then: `grep 2 lib/f; grep 3 lib/g`},
		"a new repository": {agent: `git init -q new; cd new; echo 1 > f; git add f; git commit -qm inner`,
			then: `git -C new log | grep inner; grep 1 new/f`},
	} {
		t.Run(name, func(t *testing.T) {
			project := newProject(t, c.project)
			repository := describe(filepath.Join(project, ".git"))
			tree, change := workOnACopy(t, project, c.agent, c.user)
			if err := tree.Apply(change); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(repository, describe(filepath.Join(project, ".git"))); diff != "" {
				t.Errorf("the repository changed:\n%s", diff)
			}
			shell(t, project, c.then+`; grep mine own.local; test -z "$(find . -name '.effort*')"`)
		})
	}
}

func TestAnEditOfTheSameSizeShowsInTheFilesTime(t *testing.T) {
	project := newProject(t, "")
	tree, change := workOnACopy(t, project, "echo new > gone", "touch gone")
	second := func() int64 { return must(os.Stat(filepath.Join(project, "gone"))).ModTime().Unix() }
	if before := second(); tree.Apply(change) != nil || second() == before {
		t.Error("a cache that goes by size and second would miss the edit")
	}
}

func TestAClashChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ project, agent, user string }{
		"the same lines":            {agent: "echo agent > staged", user: "echo user > staged"},
		"an edited file is deleted": {agent: "rm staged", user: "echo user > staged"},
		"a deleted file is edited":  {agent: "echo agent > staged", user: "rm staged"},
		"an ignored file":           {agent: "echo agent > own.local"},
		"a folder holds more":       {project: "mkdir z; echo 1 > z/f; echo 2 > z/f.local", agent: "rm -r z; echo file > z"},
		"a folder is now a link":    {project: "mkdir z far; touch z/f far/f", agent: "echo 1 > z/new", user: "rm -r z; ln -s far z"},
	} {
		t.Run(name, func(t *testing.T) {
			project := newProject(t, c.project)
			tree, change := workOnACopy(t, project, "rm gone; echo edit >> long; echo untracked >> 'sub/ü b'; mkdir a; touch a/new; "+c.agent, c.user)
			before := describe(project)
			err := tree.Apply(change)
			if diff := cmp.Diff(before, describe(project)); err == nil || diff != "" {
				t.Errorf("got %v\n%s", err, diff)
			}
		})
	}
}

func TestAFolderThatGitIgnoresIsReadByItself(t *testing.T) {
	dir := filepath.Join(newProject(t, "mkdir -p x.local/node_modules; touch x.local/f x.local/node_modules/g"), "x.local")
	tree, err := Open(t.Context(), dir)
	if got := strings.Join(must(tree.State(t.Context(), nil)).Paths(), " "); err == nil || got != "f" {
		t.Errorf("got %q, %v", got, err)
	}
}
