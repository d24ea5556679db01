package adapters

import (
	"embed"
	"io/fs"
)

//go:embed pi claude/hooks/json.ts
var pi embed.FS

// Pi returns the pi extension in the folder "pi", beside the one file that it shares with the mod.
func Pi() fs.FS { return pi }
