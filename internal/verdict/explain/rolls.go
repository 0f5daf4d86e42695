package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/properties/suite"
)

// NeedlessRoll describes a Pod that was replaced for an edit that does not concern it. d sets its successor apart, if it has a path.
func NeedlessRoll(s *evidence.Snapshot, pod *view.Child, d fieldpath.Difference, onlyDigest bool) *result.Finding {
	f := &result.Finding{
		Summary: fmt.Sprintf("%s was replaced, though its effective spec did not change", pod),
		Fields:  s.EditedPaths(), Remedy: "Compare specs after filling in the server's defaults, and quantities by value.",
	}
	if onlyDigest {
		f.Remedy = "Hash only what ends up in this Pod, after filling in the server's defaults."
	}
	return blameReplacement(s, f, pod, d)
}

// ReplacedUnedited describes a Pod that was replaced while the inputs stayed as they were.
func ReplacedUnedited(s *evidence.Snapshot, pod *view.Child, d fieldpath.Difference) *result.Finding {
	occasion := "as time passed"
	switch {
	case s.Upgraded:
		occasion = "when the operator was upgraded"
	case s.Restarted:
		occasion = "when the operator restarted"
	case s.Resynced:
		occasion = "at a resync"
	}
	return blameReplacement(s, &result.Finding{
		Summary: fmt.Sprintf("%s was replaced %s, with no edit", pod, occasion),
		Remedy:  "Build Pods from the CR alone, and hash only what ends up in them.",
	}, pod, d)
}

// RolledTwice describes a Pod that one edit replaced more than once.
func RolledTwice(s *evidence.Snapshot, pod *view.Child) *result.Finding {
	return citeReplacement(s, &result.Finding{
		Summary: fmt.Sprintf("one edit replaced %s %d times", pod, len(s.Deletions(pod.Object))),
		Fields:  s.EditedPaths(), Mechanism: "one edit replaces a Pod more than once",
		Remedy: "Write the whole change to the template at once.",
	}, pod)
}

func blameReplacement(s *evidence.Snapshot, f *result.Finding, pod *view.Child, d fieldpath.Difference) *result.Finding {
	if d.Path != nil {
		f.Fields = append([]string{d.Path.String()}, f.Fields...)
		f.Blame = []result.Blame{blame(pod.String(), d, "the operator, before", "the operator, now")}
	} else {
		// A Pod that comes back the same says nothing about the field that was edited.
		f.Mechanism = "a Pod is replaced by an equal one"
	}
	if evidence.IsShuffle(d) {
		blameOrder(f, d)
	}
	return citeReplacement(s, f, pod)
}

func citeReplacement(s *evidence.Snapshot, f *result.Finding, pod *view.Child) *result.Finding {
	if requests := s.Deletions(pod.Object); pod.Workload == nil && len(requests) > 0 {
		return cite(s, f, requests[len(requests)-1])
	}
	return cite(s, f, s.LastWrite(cmp.Or(pod.Workload, pod)))
}

// Reshuffled describes a write that only changed an order.
func Reshuffled(s *evidence.Snapshot, r *evidence.Reshuffle) *result.Finding {
	f := &result.Finding{Blame: []result.Blame{blame(view.KindAndName(r.Object), r.Difference, "the operator", "the operator, in a later pass")}}
	blameOrder(f, r.Difference)
	return cite(s, f, r.Write)
}

// OrderVaries describes two creations that differ in an order.
func OrderVaries(s *evidence.Snapshot, c *view.Child, d fieldpath.Difference) *result.Finding {
	f := &result.Finding{Blame: []result.Blame{blame(c.String(), d, "the operator, in one run", "the operator, in another")}}
	blameOrder(f, d)
	return citeReplacement(s, f, c)
}

func blameOrder(f *result.Finding, d fieldpath.Difference) {
	f.Property = suite.Deterministic
	f.Summary = fmt.Sprintf("the same inputs give %s in different orders", d.Path)
	f.Fields = []string{strings.TrimPrefix(d.Path.String(), "spec.template.")}
	f.Remedy = "Sort before writing: a Go map's order, and a cache's, changes from one time to the next."
}
