package audit

import (
	"cmp"
	"regexp"
)

// The clients make a worktree for each task: Claude Code inside the project, and Codex under its own home.
var (
	claudeWorktree = regexp.MustCompile(`[/\\]\.claude[/\\]worktrees[/\\].*`)
	codexWorktree  = regexp.MustCompile(`([/\\]\.codex[/\\]worktrees)[/\\][^/\\]+`)
)

// projectOf names a working directory, so that a project's worktrees count together.
func projectOf(dir string) string {
	return cmp.Or(codexWorktree.ReplaceAllString(claudeWorktree.ReplaceAllString(dir, ""), "$1"), unnamed)
}
