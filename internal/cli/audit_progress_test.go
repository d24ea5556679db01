//go:build unix

package cli

import (
	"bufio"
	"testing"

	"github.com/creack/pty"

	"effort/internal/client/transcript"
)

func TestReadingBarFollowsTheBytesOnATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skip("no terminal:", err)
	}
	defer screen.Close()
	defer terminal.Close()
	bar := startReadingBar(terminal, []transcript.File{{Size: 4e6}})
	defer bar.stop()
	bar.read.Add(2e6)

	const want = "Reading [###############               ]  50% of 4.0 MB\r"
	frames := bufio.NewReader(screen)
	for range 100 {
		if frame, _ := frames.ReadString('\r'); frame == want {
			return
		}
	}
	t.Errorf("the terminal never showed %q", want)
}
