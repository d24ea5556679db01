package adapters

import (
	"embed"
	"io/fs"
)

//go:embed opencode
var opencode embed.FS

// Opencode returns the plugin for opencode 2, in the folder "opencode".
func Opencode() fs.FS { return opencode }
