package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"effort/internal/client/transcript"
	"effort/internal/measure/audit"
)

// readingBar shows on a terminal how much of some files has been read, and then how many of their turns judged.
// Anywhere else it shows nothing.
type readingBar struct {
	audit.Progress
	done    chan struct{}
	drawing sync.WaitGroup
}

func startReadingBar(to io.Writer, files []transcript.File) *readingBar {
	bar := &readingBar{done: make(chan struct{})}
	var total int64
	for _, file := range files {
		total += file.Size
	}
	if isTerminal(to) && total > 0 {
		bar.drawing.Go(func() { bar.draw(to, total) })
	}
	return bar
}

func (b *readingBar) draw(to io.Writer, total int64) {
	const width = 70
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		line := progressLine("Reading", b.BytesRead.Load(), total, fmt.Sprintf("%.1f MB", float64(total)/1e6))
		if turns := b.ToJudge.Load(); turns > 0 {
			line = progressLine("Judging", b.Judged.Load(), turns, fmt.Sprintf("%d turns", turns))
		}
		fmt.Fprintf(to, "\r%-*s", width, line)
		select {
		case <-ticker.C:
		case <-b.done:
			fmt.Fprint(to, "\r"+strings.Repeat(" ", width)+"\r")
			return
		}
	}
}

func progressLine(verb string, done, total int64, of string) string {
	const cells = 30
	// A file that is still being written can outgrow the total.
	done = min(done, total)
	return fmt.Sprintf("%s [%-*s] %3d%% of %s", verb, cells, strings.Repeat("#", int(cells*done/total)), 100*done/total, of)
}

// stop returns once the bar has been wiped.
func (b *readingBar) stop() {
	close(b.done)
	b.drawing.Wait()
}
