package result

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/settle/settle/properties/suite"
)

// Counts say how much was really checked.
type Counts struct {
	// These four divide the cases. One is judged if an edit in it was or, where it has no
	// edit, its creation. Otherwise the operator refused its specs, or another excuse covered them.
	Judged       int `json:"judged"`
	Refused      int `json:"refused"`
	Excused      int `json:"excused"`
	Inconclusive int `json:"inconclusive"`
	// Unconfirmed counts the inconclusive cases that failed once and not again.
	Unconfirmed int `json:"unconfirmed"`
	// Rejected counts generated steps that the server would not accept.
	Rejected int `json:"rejectedSteps"`
	// Of the Edits, EditsJudged had no excuse, and EditsReached of those changed a child.
	Edits        int `json:"edits"`
	EditsJudged  int `json:"editsJudged"`
	EditsReached int `json:"editsReached"`
	MustRoll     int `json:"podsMustRoll"`
	MustStay     int `json:"podsMustStay"`
	MayRoll      int `json:"podsMayRoll"`
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Judged += other.Judged
	c.Refused += other.Refused
	c.Excused += other.Excused
	c.Inconclusive += other.Inconclusive
	c.Unconfirmed += other.Unconfirmed
	c.Rejected += other.Rejected
	c.Edits += other.Edits
	c.EditsJudged += other.EditsJudged
	c.EditsReached += other.EditsReached
	c.MustRoll += other.MustRoll
	c.MustStay += other.MustStay
	c.MayRoll += other.MayRoll
}

// Cases is how many cases c counts.
func (c Counts) Cases() int { return c.Judged + c.Refused + c.Excused + c.Inconclusive }

// Excuse is a reason for which something was not held against the operator.
type Excuse string

// The excuses.
const (
	Refused       Excuse = "refused"
	Held          Excuse = "held"
	NoReference   Excuse = "no-reference"
	NoChild       Excuse = "no-child"
	Random        Excuse = "random"
	History       Excuse = "history"
	StickyDefault Excuse = "sticky-default"
	Immutable     Excuse = "immutable"
	Asked         Excuse = "question"
	BySettings    Excuse = "settings"
	StaleCache    Excuse = "stale-cache"
	UnfiredFault  Excuse = "unfired-fault"
)

// Advice says what to change if e leaves too little to judge.
func (e Excuse) Advice() string {
	return map[Excuse]string{
		Refused:     "the operator refused the specs: keep the generator to values that it accepts, or state a refusal that is meant in an expect step",
		Held:        "the resource held the edits: start from a sample that does not, or state what is meant in an expect step",
		NoReference: "creating the same resources afresh did not finish: give the operator what it needs to become healthy",
		NoChild:     "the operator made no child: check that there is a custom resource, and that the operator watches its kind and namespace",
	}[e]
}

// Grounds are what a verdict rests on, besides the counts.
type Grounds struct {
	// Excused counts the states at which each excuse was used.
	Excused   map[Excuse]int `json:"excused,omitempty"`
	Questions []Question     `json:"questions,omitempty"`
	// Effects say, of each field whose edit was judged, whether that changed a child.
	Effects map[string]bool `json:"effects,omitempty"`
}

// Question is behaviour that only the operator's author can call right or wrong.
type Question struct {
	Name     suite.Question `json:"name"`
	Property suite.Property `json:"property"`
	Text     string         `json:"question"`
	// Seen says what raised it.
	Seen []string `json:"seen"`
	// Accept and Require are the lines of a settings file that answer it.
	Accept  string `json:"accept"`
	Require string `json:"require"`
}

// NewQuestion returns a question that one observation raises.
func NewQuestion(name suite.Question, property suite.Property, seen string) Question {
	return Question{name, property, name.Text(), []string{seen}, fmt.Sprintf("accept: [%s]", name), fmt.Sprintf("require: [%s]", name)}
}

// maxSeen bounds the observations that a question keeps.
const maxSeen = 3

// Ask adds questions to a list that has each once.
func Ask(asked []Question, more ...Question) []Question {
	for _, q := range more {
		i := slices.IndexFunc(asked, func(known Question) bool { return known.Name == q.Name })
		if i < 0 {
			asked = append(asked, q)
			continue
		}
		for _, seen := range q.Seen {
			if len(asked[i].Seen) < maxSeen && !slices.Contains(asked[i].Seen, seen) {
				asked[i].Seen = append(slices.Clip(asked[i].Seen), seen)
			}
		}
	}
	return asked
}

// chiefExcuse returns the advice for the excuse that covered most, of those that cover whole states.
func chiefExcuse(excused map[Excuse]int) string {
	var chief Excuse
	for _, e := range []Excuse{Refused, Held, NoReference, NoChild} {
		if excused[e] > excused[chief] {
			chief = e
		}
	}
	return cmp.Or(chief.Advice(), "see the reasons of the inconclusive cases")
}

// RequireEvidence makes a pass inconclusive if nothing in its case was judged. A
// search can do without one case, but a scenario that is run alone cannot.
func (r *Result) RequireEvidence() {
	if r.Verdict == Pass && r.Counts.Judged == 0 {
		r.Verdict, r.Reason = Inconclusive, "nothing was judged, because "+chiefExcuse(r.Excused)
	}
}
