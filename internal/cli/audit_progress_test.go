//go:build unix

package cli

import (
	"bufio"
	"strings"
	"testing"

	"github.com/creack/pty"

	"effort/internal/client/transcript"
)

func TestReadingBarFollowsTheBytesAndThenTheTurnsOnATerminal(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skip("no terminal:", err)
	}
	defer screen.Close()
	defer terminal.Close()
	bar := startReadingBar(terminal, []transcript.File{{Size: 4e6}})
	defer bar.stop()
	frames := bufio.NewReader(screen)
	awaits := func(want string) {
		for range 100 {
			if frame, _ := frames.ReadString('\r'); strings.TrimSpace(frame) == want {
				return
			}
		}
		t.Errorf("the terminal never showed %q", want)
	}
	bar.BytesRead.Add(2e6)
	awaits("Reading [###############               ]  50% of 4.0 MB")
	bar.ToJudge.Add(500)
	bar.Judged.Add(50)
	awaits("Judging [###                           ]  10% of 500 turns")
}
