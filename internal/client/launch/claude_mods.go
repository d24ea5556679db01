package launch

// ClaudeTested is the oldest version of Claude Code that the mod is tested with.
const ClaudeTested = "2.1.328"

// CheckClaudeMods says why a plain start of Claude Code in this folder would load no mod, and what to do.
func CheckClaudeMods() error { return claudeLoadsMods(nil) }
