package transcript

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	maxParallelFiles = 4
	// readAhead is how many of a file's results may wait for the caller.
	readAhead = 2048
)

// Options adjust a read.
type Options struct {
	// Formats are the ones to recognise.
	Formats []Format
	// EvidenceOnly keeps a tool's Output only where it has a Source, which is much quicker.
	EvidenceOnly bool
	// BytesRead, if not nil, grows towards the sum of the files' sizes.
	BytesRead *atomic.Int64
}

// Read calls yield once for each request, however many files hold it. Files are taken in the given order, and
// each loop's requests in theirs. A bad file or line goes into the summary: the only error is the context's.
func Read(ctx context.Context, files []File, options Options, yield func(Request)) (Summary, error) {
	whole := func() func(Request) Request { return func(r Request) Request { return r } }
	return Scan(ctx, files, options, whole, yield)
}

// Scan is Read with work done on several files at once. For each file, start returns a function that sees all
// its requests, those that another file also holds included, so that it can follow a resumed conversation.
// Only the results for new requests reach yield, which runs on the caller's goroutine.
func Scan[T any](ctx context.Context, files []File, options Options, start func() func(Request) T, yield func(T)) (Summary, error) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	inOrder := make(chan *job[T], min(runtime.GOMAXPROCS(0), maxParallelFiles))
	running.Go(func() {
		defer close(inOrder)
		for _, file := range files {
			next := &job[T]{results: make(chan keyed[T], readAhead)}
			if !send(ctx, inOrder, next) {
				return
			}
			running.Go(func() { next.run(ctx, file, options, start()) })
		}
	})

	summary := Summary{Problems: []Problem{}}
	seen, echoed := map[Key]bool{}, map[Key]bool{}
	// bySubagent says, of each reply that was counted, whose log had it.
	bySubagent := map[Key]bool{}
	for next := range inOrder {
		for item := range next.results {
			switch inSubagent, counted := bySubagent[item.reply]; {
			case item.echo:
				echoed[item.key] = true
			case seen[item.key] || counted && (inSubagent || item.subagent):
				summary.Repeats++
			default:
				seen[item.key] = true
				if item.reply != 0 {
					bySubagent[item.reply] = item.subagent
				}
				yield(item.value)
			}
		}
		summary.add(next.file)
	}
	for echo := range echoed {
		if !seen[echo] {
			summary.Echoes++
		}
	}
	return summary, ctx.Err()
}

type keyed[T any] struct {
	key, reply     Key
	echo, subagent bool
	value          T
}

type job[T any] struct {
	results chan keyed[T]
	// file is set before results is closed.
	file fileResult
}

func (j *job[T]) run(ctx context.Context, file File, options Options, convert func(Request) T) {
	defer close(j.results)
	j.file = readFile(ctx, file, options, func(r Request) {
		item := keyed[T]{key: r.Key, reply: r.Reply, echo: r.Echo, subagent: r.Step.Agent != ""}
		if r.Path = file.Path; !r.Echo {
			item.value = convert(r)
		}
		send(ctx, j.results, item)
	})
}

func send[T any](ctx context.Context, to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Summary) add(result fileResult) {
	if result.recognised {
		s.Files++
	}
	for _, problem := range result.problems {
		s.SkippedLines += problem.Lines
	}
	s.Problems = append(s.Problems, result.problems...)
}
