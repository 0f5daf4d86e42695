package search

import (
	"context"
	"iter"
	"sync"

	"github.com/settle/settle/internal/verdict/result"
)

// Helper judges cases in another process, one at a time. Its result counts only if ok
// is true and the case did not fail. After anything else, it is asked no more.
type Helper func(ctx context.Context, c Case) (r result.Result, ok bool)

// lookahead is how many cases each process may be ahead of the oldest one that is unfinished.
const lookahead = 8

// job is a case on its way to a result.
type job struct {
	Case
	result result.Result
	err    error
	// done is closed when a process has had its turn. judged is false if that came to nothing.
	done   chan struct{}
	judged bool
}

// judged yields the result of each case, in order, whichever process judged it.
// A case that fails in a helper runs again here, so that helpers only ever save time.
func (s *Search) judged(cases iter.Seq[Case], helpers []Helper) iter.Seq2[result.Result, error] {
	return func(yield func(result.Result, error) bool) {
		queue := make(chan *job, 1+lookahead*len(helpers))
		defer s.employ(helpers, queue)()
		next, stop := iter.Pull(cases)
		defer stop()
		var pending []*job
		for more := true; ; pending = pending[1:] {
			for more && len(pending) < cap(queue) {
				j := &job{done: make(chan struct{})}
				if j.Case, more = next(); more {
					pending = append(pending, j)
					queue <- j
				}
			}
			if len(pending) == 0 {
				return
			}
			if j := s.await(pending[0], queue); !yield(j.result, j.err) {
				return
			}
		}
	}
}

// await works on the queue until first is judged, and returns it. It returns a later job if that leaves the process unfit for more.
func (s *Search) await(first *job, queue chan *job) *job {
	for {
		select {
		case <-first.done:
		default:
			select {
			case <-first.done:
			case j := <-queue:
				s.judgeHere(j)
				if close(j.done); j.result.Finding != nil && j.result.Finding.Fatal {
					return j
				}
				continue
			}
		}
		if !first.judged {
			s.judgeHere(first)
		}
		return first
	}
}

func (s *Search) judgeHere(j *job) {
	j.result, j.err = s.Run(j.Case)
	j.judged = true
}

// employ sets the helpers to work, and returns what stops them. Each must first make
// the very same run of a sample as this process, or it may have another operator.
func (s *Search) employ(helpers []Helper, queue chan *job) (dismiss func()) {
	if len(helpers) == 0 {
		return func() {}
	}
	trial := s.plain()[0]
	want, err := s.Run(trial)
	ctx, cancel := context.WithCancel(context.Background())
	var all sync.WaitGroup
	for _, help := range helpers {
		if err != nil || want.Finding != nil {
			break
		}
		all.Go(func() {
			got, fit := help(ctx, trial)
			for fit = fit && got.TraceHash == want.TraceHash; fit; {
				select {
				case <-ctx.Done():
					return
				case j := <-queue:
					j.result, fit = help(ctx, j.Case)
					fit = fit && j.result.Finding == nil
					j.judged = fit
					close(j.done)
				}
			}
		})
	}
	return func() {
		cancel()
		all.Wait()
	}
}
