package result

import (
	"slices"
	"strings"
	"testing"

	"github.com/settle/settle/properties/suite"
)

func summaryOf(results ...Result) *Summary {
	s := NewSummary()
	for _, r := range results {
		s.Add(r)
	}
	return s
}

func TestAPassNeedsEvidence(t *testing.T) {
	good := Result{Counts: Counts{Judged: 1, Edits: 2, EditsJudged: 2, EditsReached: 1}}
	unedited := Result{Counts: Counts{Judged: 1}}
	refused := Result{Counts: Counts{Refused: 1, Edits: 4}, Grounds: Grounds{Excused: map[Excuse]int{Refused: 4}}}
	idle := Result{Counts: Counts{Excused: 1}, Grounds: Grounds{Excused: map[Excuse]int{NoChild: 1}}}
	for want, results := range map[string][]Result{
		"": {good, refused},
		"only 1 of 3 cases were judged, mostly because the operator refused": {good, refused, refused},
		"only 0 of 4 edits were judged":                                      {unedited, unedited, refused},
		"the operator made no child":                                         {idle},
		"see the reasons":                                                    {{Counts: Counts{Inconclusive: 1}}},
		"none of 10 edits changed a child":                                   {{Counts: Counts{Judged: 1, Edits: 10, EditsJudged: 10}}},
		"failed once and not again":                                          {good, good, {Counts: Counts{Inconclusive: 1, Unconfirmed: 1}}},
		"a scenario could not be judged":                                     {good, good, {Verdict: Inconclusive, Counts: Counts{Refused: 1}}},
	} {
		s := summaryOf(results...)
		if !strings.Contains(s.Shortfall, want) || (s.Verdict == Pass) != (want == "") {
			t.Errorf("got %s (%s), want the shortfall %q", s.Verdict, s.Shortfall, want)
		}
	}
}

func TestAFieldIsIgnoredOnlyIfNoEditOfItHasAnEffect(t *testing.T) {
	s := summaryOf(
		Result{Grounds: Grounds{Effects: map[string]bool{"spec.image": false, "spec.images": false, "spec.tls": false, "spec.pull": false}}},
		Result{Grounds: Grounds{Effects: map[string]bool{"spec.image": true, "spec.tls.key": true, "spec.pull[*].name": false}}},
	)
	if want := []string{"spec.images", "spec.pull"}; !slices.Equal(s.Ignored, want) {
		t.Errorf("got %v, want %v", s.Ignored, want)
	}
}

func TestAQuestionIsKeptOnce(t *testing.T) {
	asking := func(seen string) Result {
		return Result{Grounds: Grounds{Questions: []Question{NewQuestion(suite.KeptSecret, suite.CleansUp, seen)}}}
	}
	s := summaryOf(asking("a"), asking("a"), asking("b"))
	if len(s.Questions) != 1 || !slices.Equal(s.Questions[0].Seen, []string{"a", "b"}) || s.Questions[0].Accept != "accept: [kept-secret]" {
		t.Errorf("got %+v", s.Questions)
	}
}
