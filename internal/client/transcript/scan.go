package transcript

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	maxWorkers = 4
	// A worker runs ahead of the consumer by at most batchesAhead batches.
	batchSize    = 128
	batchesAhead = 16
)

// Options adjust a read. The zero value is ready.
type Options struct {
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

	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	inOrder, toDo := make(chan *job[T], 2*workers), make(chan *job[T])
	running.Go(func() {
		defer close(inOrder)
		defer close(toDo)
		for _, file := range files {
			next := &job[T]{file: file, batches: make(chan []keyed[T], batchesAhead)}
			if !send(ctx, toDo, next) || !send(ctx, inOrder, next) {
				return
			}
		}
	})
	for range workers {
		running.Go(func() {
			reader := newFileReader(options)
			for next := range toDo {
				next.run(ctx, reader, start())
			}
		})
	}

	summary := Summary{Problems: []Problem{}}
	seen, echoed := map[key]bool{}, map[key]bool{}
	for next := range inOrder {
		for batch := range next.batches {
			for _, item := range batch {
				switch {
				case item.echo:
					echoed[item.key] = true
				case seen[item.key]:
					summary.Repeats++
				default:
					seen[item.key] = true
					yield(item.value)
				}
			}
		}
		summary.add(next.result)
	}
	for echo := range echoed {
		if !seen[echo] {
			summary.Echoes++
		}
	}
	return summary, ctx.Err()
}

type keyed[T any] struct {
	key   key
	echo  bool
	value T
}

type job[T any] struct {
	file    File
	batches chan []keyed[T]
	// result is set before batches is closed.
	result fileResult
}

func (j *job[T]) run(ctx context.Context, reader *fileReader, convert func(Request) T) {
	defer close(j.batches)
	var batch []keyed[T]
	j.result = reader.read(ctx, j.file, func(r Request) {
		item := keyed[T]{key: r.key, echo: r.echo}
		if !r.echo {
			item.value = convert(r)
		}
		if batch = append(batch, item); len(batch) == batchSize {
			send(ctx, j.batches, batch)
			batch = make([]keyed[T], 0, batchSize)
		}
	})
	send(ctx, j.batches, batch)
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
