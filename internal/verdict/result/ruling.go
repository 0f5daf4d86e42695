package result

import "slices"

// Duty is what an edit requires of a Pod.
type Duty string

// The duties.
const (
	MustStay Duty = "had to stay"
	MayRoll  Duty = "could do either"
	MustRoll Duty = "had to roll"
)

// Ruling is what one edit required of the Pods that were there before it, and what they did.
type Ruling struct {
	Step int `json:"-"`
	// Fields are those that the edit changed.
	Fields []string    `json:"fields"`
	Pods   []PodRuling `json:"pods"`
}

// PodRuling is one Pod's part in a Ruling.
type PodRuling struct {
	Name   string `json:"name"`
	Duty   Duty   `json:"duty"`
	Rolled bool   `json:"rolled"`
}

// Fails reports whether the Pod did the opposite of its duty.
func (p PodRuling) Fails() bool {
	return p.Duty == MustRoll && !p.Rolled || p.Duty == MustStay && p.Rolled
}

// Count returns how many Pods have a duty.
func (r Ruling) Count(duty Duty) (n int) {
	for _, p := range r.Pods {
		if p.Duty == duty {
			n++
		}
	}
	return n
}

// Compared reports whether the state after an edit was compared with a creation, and so had no excuse.
func (r Result) Compared(step int) bool {
	return slices.ContainsFunc(r.Rulings, func(ruling Ruling) bool { return ruling.Step == step })
}
