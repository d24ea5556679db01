package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"effort/internal/client/transcript"
)

// readingBar shows on a terminal how much of some files has been read. Anywhere else it shows nothing.
type readingBar struct {
	read    atomic.Int64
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
	const cells = 30
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		// A file that is still being written can outgrow the total.
		read := min(b.read.Load(), total)
		line := fmt.Sprintf("Reading [%-*s] %3d%% of %.1f MB", cells, strings.Repeat("#", int(cells*read/total)), 100*read/total, float64(total)/1e6)
		fmt.Fprint(to, "\r"+line)
		select {
		case <-ticker.C:
		case <-b.done:
			fmt.Fprint(to, "\r"+strings.Repeat(" ", len(line))+"\r")
			return
		}
	}
}

// stop returns once the bar has been wiped.
func (b *readingBar) stop() {
	close(b.done)
	b.drawing.Wait()
}
