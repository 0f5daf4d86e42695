package sched

import "time"

// patience is how many fruitless polls run on time before they are spaced out.
const patience = 3

// Pace doubles the delay of a key that polls again and again while nothing
// changes. Without it, a 5 s poll would cost hundreds of reconciles per wait for rest.
type Pace struct {
	// Longest caps a stretched delay. Zero turns stretching off.
	Longest time.Duration
	// Stirs counts changes. Each one puts every poll back on time.
	Stirs int
}

type poll struct {
	delay          time.Duration
	stirs, repeats int
}

func (p *Pace) note(last *poll, delay time.Duration) *poll {
	if p == nil {
		return nil
	}
	if last == nil || last.delay != delay || last.stirs != p.Stirs {
		return &poll{delay: delay, stirs: p.Stirs}
	}
	last.repeats++
	return last
}

func (p *Pace) stretch(last *poll, due time.Time) time.Time {
	if last == nil || last.stirs != p.Stirs {
		return due
	}
	stretched := last.delay
	for i := patience; i <= last.repeats && stretched < p.Longest; i++ {
		stretched = min(2*stretched, p.Longest)
	}
	return due.Add(stretched - last.delay)
}
