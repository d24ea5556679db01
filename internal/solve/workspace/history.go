package workspace

import (
	"context"
	"slices"
	"strings"
)

// Commit is one entry of a repository's history.
type Commit struct {
	ID      string
	Parents []string
	Message string
}

// History lists the commits that touch the tree's folder, from HEAD back. A new repository has none.
func (t Tree) History(ctx context.Context) ([]Commit, error) {
	return t.commits(ctx, "--ignore-missing", "--full-history", "--no-follow", "HEAD", "--", t.folder())
}

// Commit finds one commit.
func (t Tree) Commit(ctx context.Context, id string) (Commit, error) {
	found, err := t.commits(ctx, "--max-count=1", "--end-of-options", id+"^{commit}", "--")
	if err != nil {
		return Commit{}, err
	}
	return found[0], nil
}

func (t Tree) commits(ctx context.Context, args ...string) ([]Commit, error) {
	log, err := t.git(ctx, literalPaths, append([]string{"log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B"}, args...)...)
	var commits []Commit
	for entry := range entries(log) {
		ids, message, _ := strings.Cut(entry, "\n")
		id, parents, _ := strings.Cut(ids, " ")
		commits = append(commits, Commit{id, strings.Fields(parents), strings.TrimSpace(message)})
	}
	return commits, err
}

// Touched returns the files in the tree's folder that differ between two commits, by their paths from the root.
func (t Tree) Touched(ctx context.Context, from, to string) (written, deleted []string, err error) {
	list, err := t.git(ctx, literalPaths, "diff-tree", "-r", "-z", "--name-status", "--ignore-submodules", from, to, "--", t.folder())
	for fields := slices.Collect(entries(list)); len(fields) >= 2; fields = fields[2:] {
		if fields[0] == "D" {
			deleted = append(deleted, fields[1])
		} else {
			written = append(written, fields[1])
		}
	}
	return written, deleted, err
}

// Shallow reports whether the repository was cloned without its older commits.
func (t Tree) Shallow(ctx context.Context) (bool, error) {
	answer, err := t.git(ctx, nil, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}

// Dirty reports whether the tree has work that is not committed.
func (t Tree) Dirty(ctx context.Context) (bool, error) {
	// Left to itself, status rewrites the index.
	status, err := t.git(ctx, []string{"GIT_OPTIONAL_LOCKS=0"}, "status", "--porcelain")
	return status != "", err
}

// Prefix returns the path from the root to the folder that the tree is seen from.
func (t Tree) Prefix() string { return t.prefix }

func (t Tree) folder() string { return "./" + t.prefix }

var literalPaths = []string{"GIT_LITERAL_PATHSPECS=1"}
