package explain

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/evidence"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/internal/verdict/view"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

const (
	maxStorySteps  = 8
	maxStoryWrites = 7
	maxStoryEdits  = 3
)

// story tells the steps up to s, and then what followed the last.
func story(s *evidence.Snapshot, f *result.Finding) []string {
	var applied []*unstructured.Unstructured
	var told [][]string
	for _, step := range s.Run.Scenario.Steps[:min(s.Step+1, len(s.Run.Scenario.Steps))] {
		if isBlank(step) {
			continue
		}
		line, values := describeStep(step, applied, f)
		if step.Wait != nil {
			line += fmt.Sprintf(", and wait only %v", step.Wait.Duration)
		}
		if told = append(told, append([]string{fmt.Sprintf("%d. %s", len(told)+1, line)}, values...)); step.Apply != nil {
			applied = append(applied, step.Apply)
		}
	}
	if extra := len(told) - maxStorySteps; extra > 0 {
		told = slices.Insert(told[extra:], 0, []string{fmt.Sprintf("(%d earlier steps)", extra)})
	}
	lines := slices.Concat(told...)
	if s.Resynced {
		lines = append(lines, "then the informers resync")
	} else if s.Restarted && !s.Run.Scenario.Steps[s.Step].Restart {
		lines = append(lines, "then the operator restarts")
	}
	if loop, ok := s.Cycle(); ok {
		return append(append(lines, fmt.Sprintf("then, %d times over:", loop.Turns)), describeWrites(loop.Turn)...)
	}
	if writes := describeWrites(s.Span); len(writes) > 0 {
		return append(append(lines, "then:"), writes...)
	}
	return append(lines, "then the operator writes nothing")
}

// describeStep returns a line, and for a creation the values that bear on f.
func describeStep(step scenarios.Step, applied []*unstructured.Unstructured, f *result.Finding) (line string, values []string) {
	if step.Apply == nil {
		return describeAction(step), nil
	}
	name := step.Apply.GetKind() + " " + step.Apply.GetName()
	for _, before := range slices.Backward(applied) {
		if play.Same(before, step.Apply) {
			return describeEdit(name, mostRelevantFirst(f, editsBetween(before.Object, step.Apply.Object))), nil
		}
	}
	for _, d := range relevantValues(f, step.Apply) {
		values = append(values, fmt.Sprintf("     %s = %s", d.Path, show(d.New)))
	}
	if step.Apply.Object["status"] != nil {
		return "restore " + name + " with its status", values
	}
	return "create " + name, values
}

func describeAction(step scenarios.Step) string {
	switch {
	case step.Patch != nil:
		return fmt.Sprintf("patch %s %s: %s", step.Patch.Kind, step.Patch.Name, describePatch(step.Patch))
	case step.Delete != nil:
		return strings.TrimSpace(fmt.Sprintf("delete %s %s %s", step.Delete.Kind, step.Delete.Name, strings.ToLower(string(step.Delete.Propagation))))
	case step.Advance != nil:
		return fmt.Sprintf("let %v pass", step.Advance.Duration)
	case step.Fault != nil:
		return Fault(*step.Fault)
	case step.Restart:
		return "restart the operator"
	case step.Upgrade:
		return "upgrade the operator"
	case step.Expect != nil:
		return "check " + step.Expect.Kind + " " + step.Expect.Name
	}
	return "settle"
}

func describePatch(patch *scenarios.Patch) string {
	var parts []string
	for _, path := range slices.Sorted(maps.Keys(patch.Set)) {
		parts = append(parts, path+" = "+show(patch.Set[path]))
	}
	return cmp.Or(strings.Join(parts, "; "), show(patch.Merge))
}

func describeEdit(name string, differences []fieldpath.Difference) string {
	if len(differences) == 0 {
		return "apply " + name + " again"
	}
	var parts []string
	for _, d := range differences[:min(len(differences), maxStoryEdits)] {
		parts = append(parts, fmt.Sprintf("%s: %s → %s", d.Path, show(d.Old), show(d.New)))
	}
	if more := len(differences) - maxStoryEdits; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return "edit " + name + ": " + strings.Join(parts, "; ")
}

// Fault describes a fault in a few words.
func Fault(f fault.Fault) string {
	words := []string{"fault:", string(f.Kind), string(f.Error), f.Verb, f.Resource, f.Name}
	if f.Applied {
		words = append(words, "after the write took effect")
	}
	if f.Skip > 0 {
		words = append(words, fmt.Sprintf("skipping %d", f.Skip))
	}
	if f.Count > 1 {
		words = append(words, fmt.Sprintf("×%d", f.Count))
	}
	if f.For.Duration > 0 {
		words = append(words, "for "+f.For.Duration.String())
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// describeWrites tells what the operator and its rivals wrote, and which Pods came and went.
func describeWrites(span trace.Trace) (lines []string) {
	counts, idle := map[string]int{}, map[string]bool{}
	for _, e := range span {
		if line := describeWrite(e); line != "" {
			if counts[line]++; counts[line] == 1 {
				lines, idle[line] = append(lines, line), changesNothing(e)
			}
		}
	}
	// Some operators send every child on every pass, which would crowd out what happened.
	if telling := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return idle[line] }); len(lines) > maxStoryWrites && len(telling) > 0 {
		lines = telling
	}
	for i, line := range lines {
		if lines[i] = "  " + line; counts[line] > 1 {
			lines[i] += fmt.Sprintf(" (×%d)", counts[line])
		}
	}
	if extra := len(lines) - maxStoryWrites; extra > 0 {
		return append([]string{fmt.Sprintf("  (%d earlier writes)", extra)}, lines[extra:]...)
	}
	return lines
}

// changesNothing is true of a write that finds things as it wants them.
func changesNothing(e *trace.Entry) bool {
	return e.IsWrite() && !e.Injected && len(e.Changes) == 0 && (e.Message == "" || e.Verb == "create" && e.Code == http.StatusConflict)
}

func describeWrite(e *trace.Entry) string {
	if e.Kind == trace.Fault && e.Verb == string(fault.Crash) {
		return "the operator crashes and restarts"
	}
	rival := slices.Contains([]string{trace.Intruder, "autoscaler", "pod-annotator", "pull-secret-controller", "cloud-controller"}, e.Actor)
	podCameOrWent := e.Resource == "pods" && e.Actor != "kubelet" && e.Actor != trace.User
	if e.Injected && !e.IsWrite() {
		return fmt.Sprintf("the operator fails to %s %s (%d)", e.Verb, e.Resource, e.Code)
	}
	if !e.IsWrite() || e.DryRun || e.Resource == "events" || e.Resource == "leases" || e.Actor != trace.Operator && !rival && !podCameOrWent {
		return ""
	}
	who := actorName(e.Actor)
	if e.Message != "" {
		return fmt.Sprintf("%s fails to %s %s %s (%d)", who, e.Verb, e.Resource, e.Name, e.Code)
	}
	if len(e.Changes) == 0 {
		return fmt.Sprintf("%s writes %s %s, which changes nothing", who, e.Resource, e.Name)
	}
	c := e.Changes[0]
	switch {
	case c.Type == watch.Added:
		return who + " creates " + view.KindAndName(c.Object)
	case e.Verb == "delete":
		return who + " deletes " + view.KindAndName(c.Object)
	}
	var paths []string
	for _, d := range evidence.Changed(c) {
		if d.Path[0].Key != "spec" && d.Path[0].Key != "metadata" {
			d.Path = d.Path[:1]
		} else if view.TemplatePath.Covers(d.Path) {
			d.Path = view.TemplatePath
		}
		if d.Path[0].Key != "metadata" || len(evidence.Changed(c)) == 1 {
			paths = append(paths, d.Path.String())
		}
	}
	paths = slices.Compact(paths)
	return fmt.Sprintf("%s changes %s of %s", who, cmp.Or(strings.Join(paths[:min(len(paths), maxStoryEdits)], ", "), "the metadata"), view.KindAndName(c.Object))
}
