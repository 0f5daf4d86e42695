package campaign

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/settle/settle/internal/cases/search"
	"github.com/settle/settle/internal/verdict/result"
)

// Shrinking is rationed in simulated runs. Each finding gets a short turn
// before any gets a longer one, since the first reductions gain the most.
const (
	firstTurn = 150
	maxTurns  = 4
	// turnsInACampaign bounds the time of a first turn, in which a slow operator would otherwise use up a timed search.
	turnsInACampaign = 10
	// leastRation is what shrinking may use after a counted search that used less, unless the operator is a binary, whose runs take seconds.
	leastRation = 2000
)

// schedule decides what each worker does next, and takes in the answers.
type schedule struct {
	config Config
	*folder
	known known
	// started is when the campaign would have begun had it never been stopped.
	started time.Time

	mu      sync.Mutex
	changed *sync.Cond
	reach   *reach
	done    map[int]bool
	number  int
	// visit is what the guide chose for the case before the number chosen.
	guide  *search.Guide
	visit  *search.Visit
	chosen int
	// searching and shrinking count the tasks under way.
	searching, shrinking   int
	searchRuns, shrinkRuns int
	// taken holds the causes whose findings a worker has, and tried those that have been to envtest.
	taken, tried map[string]bool
	err          error
}

func newSchedule(config Config, f *folder, known known, started time.Time) *schedule {
	s := &schedule{
		config: config, folder: f, known: known, reach: newReach(f.plan.Leaves), number: config.Shard.Index,
		guide: search.NewGuide(), done: map[int]bool{}, taken: map[string]bool{}, tried: map[string]bool{},
	}
	s.changed = sync.NewCond(&s.mu)
	seconds := f.Seconds
	for _, r := range f.records {
		s.reach.add(&r)
		s.guide.Tell(r.Number/config.Shard.Count, r.Leads)
		s.done[r.Number], seconds = true, max(seconds, r.Seconds)
	}
	s.started = started.Add(-time.Duration(seconds * float64(time.Second)))
	return s
}

// employ keeps one worker busy until nothing is left for it.
func (s *schedule) employ(ctx context.Context, w *worker) {
	defer w.stop()
	for {
		t, ok := s.next(ctx)
		if !ok {
			return
		}
		ask := w.ask
		if t.Case != nil {
			ask = w.insist
		}
		r, err := ask(ctx, t)
		s.mu.Lock()
		if ctx.Err() == nil || err == nil {
			s.err = cmp.Or(s.err, s.take(t, r, err))
		}
		s.changed.Broadcast()
		s.mu.Unlock()
	}
}

func (s *schedule) next(ctx context.Context) (task, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.err == nil && ctx.Err() == nil {
		ready := s.advance()
		if f := s.toShrink(); f != nil {
			s.shrinking++
			s.taken[f.Finding.Cause] = true
			return task{Shrink: &shrinkTask{f, firstTurn << f.Passes, max(min(s.left(), s.config.Duration/turnsInACampaign<<f.Passes), 0)}}, true
		}
		if ready && s.hasCases() {
			return task{Case: s.nextCase()}, true
		}
		if s.searching+s.shrinking == 0 {
			return s.nextOnEnvtest()
		}
		s.changed.Wait()
	}
	return task{}, false
}

// left is the time that remains of a campaign that goes by the clock.
func (s *schedule) left() time.Duration { return s.config.Duration - time.Since(s.started) }

func (s *schedule) hasCases() bool {
	switch {
	case s.plan.Obstacle != "" && s.number >= len(s.plan.Given):
		return false
	case s.Cases > 0:
		return s.number < s.Cases
	}
	return s.left() > 0 || s.number == s.Shard.Index
}

func (s *schedule) nextCase() *caseTask {
	t := &caseTask{Number: s.number, Seed: s.Seed, Profiles: s.Profiles, Bars: map[string]rank{}}
	var g *given
	if g, t.Generated = s.plan.at(s.number); g != nil {
		t.Given = &g.Scenario
	} else if t.Guided, t.Generated = s.plan.guided(t.Generated); t.Guided {
		t.Visit = s.visit
	}
	for _, f := range s.findings {
		for _, cause := range append([]string{f.Finding.Cause}, f.Aliases...) {
			if t.Bars[cause] = f.rank(); f.Fatal {
				t.Bars[cause] = rank{} // a smaller case is not worth two more workers
			}
		}
	}
	s.number += s.Shard.Count
	s.searching++
	return t
}

func (s *schedule) byCause() (findings []*finding) {
	for _, cause := range slices.Sorted(maps.Keys(s.findings)) {
		findings = append(findings, s.findings[cause])
	}
	return findings
}

// toShrink returns the finding whose turn it is, if shrinking may go on now.
func (s *schedule) toShrink() *finding {
	waiting := slices.DeleteFunc(s.byCause(), func(f *finding) bool {
		return f.Minimal || f.Fatal || f.Passes >= maxTurns || s.taken[f.Finding.Cause] || s.known.has(s.Name, f)
	})
	if len(waiting) == 0 {
		return nil
	}
	f := slices.MinFunc(waiting, func(a, b *finding) int { return a.Passes - b.Passes })
	var may bool
	if s.Cases > 0 {
		// Waiting for the last case makes the findings the same for any number of workers.
		may = !s.hasCases() && s.searching == 0 && (f.Passes == 0 || s.shrinkRuns < s.searchRuns || s.shrinkRuns < leastRation && s.config.Subject.Traits().LongestWait == 0)
	} else {
		// Two thirds go to the search, until a new finding would come too late to be shrunk.
		may = s.left() > 0 && (s.left() < s.config.Duration/5 || 2*s.shrinkRuns < s.searchRuns && 2*s.shrinking < s.config.Workers)
	}
	if !may {
		return nil
	}
	return f
}

func (s *schedule) nextOnEnvtest() (task, bool) {
	for _, f := range s.byCause() {
		if cause := f.Finding.Cause; !s.tried[cause] && !f.Fatal && !s.known.has(s.Name, f) && (f.Envtest == "" || strings.HasPrefix(f.Envtest, notTried)) {
			s.tried[cause] = true
			return task{Envtest: f}, true
		}
	}
	return task{}, false
}

// take stores the answer to a task. Findings are never changed in place, since a task may be carrying one.
func (s *schedule) take(t task, r reply, err error) error {
	switch {
	case t.Case != nil:
		s.searching--
		s.searchRuns += r.Runs
		if err != nil {
			return fmt.Errorf("case %d: %w", t.Case.Number, err)
		}
		return s.takeCase(t.Case.Number, r)
	case t.Shrink != nil:
		s.shrinking--
		s.shrinkRuns += r.Runs
		return s.takeShrunk(t.Shrink.Finding, r.Finding)
	}
	tried := *t.Envtest
	if tried.Envtest = r.Envtest; err != nil {
		tried.Envtest, _, _ = strings.Cut(notTried+err.Error(), "\n")
	}
	return s.keep(&tried)
}

// takeCase writes the journal last, so that a case whose results are not all on disk runs again.
func (s *schedule) takeCase(number int, r reply) error {
	if f := r.Finding; f != nil {
		if s.findings[f.Finding.Cause] == nil {
			s.announce(f)
		}
		if err := s.offer(f); err != nil {
			return err
		}
	}
	rec := r.Record
	rec.Number, rec.Seconds = number, time.Since(s.started).Round(time.Millisecond).Seconds()
	g, _ := s.plan.at(number)
	if rec.Verdict == result.Pass && g != nil && g.File != "" {
		if err := s.remove(corpusFile(s.Name, g.File)); err != nil {
			return err
		}
	}
	if rec.Verdict == result.Inconclusive {
		rec.Sequences = nil
	} else if r.began != nil {
		rec.Fields = s.reach.edited(*r.began)
	}
	// The opening comes back by itself.
	if s.reach.add(&rec); len(rec.Fields)+len(rec.Sequences) > 0 && rec.Verdict == result.Pass && (g == nil || g.File != "") {
		if err := s.addToCorpus(digest([]any{r.began.Steps, r.began.Profiles})+".yaml", *r.began); err != nil {
			return err
		}
	}
	s.guide.Tell(number/s.Shard.Count, rec.Leads)
	return s.log(rec)
}

// offer keeps f if it is the smallest of its cause.
func (s *schedule) offer(f *finding) error {
	if old := s.findings[f.Finding.Cause]; old != nil {
		aliases := slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Aliases, f.Aliases))))
		if old.rank().less(f.rank()) {
			f = new(*old)
		}
		f.Aliases = aliases
	}
	return s.keep(f)
}

// takeShrunk puts small in the place of f. If small is nil, shrinking f is given up.
func (s *schedule) takeShrunk(f, small *finding) error {
	cause := f.Finding.Cause
	delete(s.taken, cause)
	if small == nil {
		small = new(*f)
		small.Passes = maxTurns
		return s.offer(small)
	}
	small.Origin, small.Passes, small.Aliases = f.Origin, f.Passes+1, f.Aliases
	if small.Finding.Cause == cause {
		if now := s.findings[cause]; now != nil && now.Origin == f.Origin {
			small.Aliases = now.Aliases
			return s.keep(small) // even if a simpler value takes more bytes
		}
		return s.offer(small)
	}
	small.Aliases = append(slices.Clip(small.Aliases), cause)
	if err := s.offer(small); err != nil {
		return err
	}
	return s.drop(f)
}
