package launch

// ClaudeTested is the version of Claude Code that the mod is tested with.
const ClaudeTested = "2.1.328"

// CheckClaudeMods says why a plain start of Claude Code in this folder would load no mod, and what to do.
func CheckClaudeMods() error {
	if managed := claudeManagedSettings(); readClaudeSettings(managed).Get("disableAllHooks").Bool() {
		return Decline("disableAllHooks in %s turns mods off: ask your administrator, or use `effort run --via proxy claude`", managed)
	}
	return claudeLoadsMods(nil)
}
