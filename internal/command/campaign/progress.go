package campaign

import (
	"fmt"
	"slices"
	"time"

	"github.com/settle/settle/internal/base/progress"
	"github.com/settle/settle/internal/present/report"
)

const (
	redraw    = 500 * time.Millisecond
	plainBeat = 15 * time.Second
	eraseLine = "\r\x1b[K"
)

// show reports progress until stop is called.
func (s *schedule) show() (stop func()) {
	ticker, stopping, stopped := time.NewTicker(plainBeat), make(chan struct{}), make(chan struct{})
	if s.config.Live {
		ticker.Reset(redraw)
	}
	since, before := time.Now(), len(s.records)
	if before > 0 {
		s.say(fmt.Sprintf("resuming after %d cases\n", before))
	}
	restore := progress.To(func(line string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.say(line + "\n")
	})
	go func() {
		defer close(stopped)
		defer ticker.Stop()
		for {
			select {
			case <-stopping:
				s.say("")
				return
			case <-ticker.C:
			}
			s.mu.Lock()
			line := s.status(float64(len(s.records)-before) / time.Since(since).Seconds())
			if !s.config.Live {
				line += "\n"
			}
			s.say(line)
			s.mu.Unlock()
		}
	}()
	return func() {
		restore()
		close(stopping)
		<-stopped
	}
}

func (s *schedule) say(text string) {
	if s.config.Live {
		text = eraseLine + text
	}
	_, _ = fmt.Fprint(s.config.Log, text) // progress is not worth stopping for
}

func (s *schedule) status(rate float64) string {
	line := fmt.Sprintf("cases %d (%.1f/s), fields %d/%d, findings %d", len(s.records), rate, len(s.reach.fields), len(s.reach.leaves), len(s.findings))
	left := s.left()
	switch {
	case s.searching == 0 && s.shrinking > 0 && s.Cases > 0:
		return fmt.Sprintf("%s, shrinking (%d done)", line, len(slices.DeleteFunc(s.byCause(), func(f *finding) bool { return !f.Minimal })))
	case len(s.tried) > 0:
		return line + ", trying them on envtest"
	case s.Cases > 0 && rate == 0:
		return line
	case s.Cases > 0:
		own := (s.Cases - s.Shard.Index + s.Shard.Count - 1) / s.Shard.Count
		left = time.Duration(float64(own-len(s.records)) / rate * float64(time.Second))
	}
	return fmt.Sprintf("%s, %v left", line, max(left, 0).Round(time.Second))
}

func (s *schedule) announce(f *finding) {
	word := "found"
	if s.known.has(s.Name, f) {
		word = "known"
	}
	s.say(fmt.Sprintf("%s %s: %s\n", word, f.id(s.Name), report.Headline(f.Finding)))
}
