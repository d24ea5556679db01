// Command effort picks how hard a coding agent's model thinks, turn by turn.
package main

import (
	"os"

	"effort/internal/cli"
)

func main() { os.Exit(cli.Main()) }
