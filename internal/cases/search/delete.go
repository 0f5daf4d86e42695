package search

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/cases/dice"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
)

// doomedNamespace is where a case runs that deletes its namespace, since "default" cannot be deleted.
const doomedNamespace = "team-a"

// delete ends the case by deleting its namespace, or its custom resources, which may then be created again.
func (d *draft) delete() {
	if dice.Chance(d.t, "delete the namespace", 30) && d.deleteNamespace() {
		return
	}
	policy := pick(d, "propagation", "", "", metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan)
	deleted := d.deleteResources(policy)
	if policy != metav1.DeletePropagationOrphan && dice.Chance(d.t, "create again", 50) {
		if d.createAgain(deleted); !d.NoFaults && dice.Chance(d.t, "old caches", 60) {
			d.revisitThePast()
		}
	}
}

func (d *draft) deleteNamespace() (possible bool) {
	if possible = d.relocate(); possible {
		d.insert(len(d.steps), scenarios.Step{Delete: &scenarios.Delete{Ref: scenarios.Ref{Kind: "Namespace", Name: doomedNamespace}}})
	}
	return possible
}

// deleteResources deletes the custom resources in any order, and returns them.
func (d *draft) deleteResources(policy metav1.DeletionPropagation) (latest []*unstructured.Unstructured) {
	for _, s := range d.steps {
		if d.IsCustom(s.Apply) {
			latest = append(slices.DeleteFunc(latest, func(o *unstructured.Unstructured) bool { return play.Same(o, s.Apply) }), s.Apply)
		}
	}
	order := slices.Clone(latest)
	dice.Shuffle(d.t, "order of deletion", order)
	for _, o := range order {
		d.insert(len(d.steps), scenarios.Step{Delete: &scenarios.Delete{Ref: subject.RefTo(o), Propagation: policy}})
	}
	return latest
}

func (d *draft) createAgain(objects []*unstructured.Unstructured) {
	d.insert(len(d.steps), d.Creation(objects).Steps...)
}

// relocate moves the case out of "default". It does nothing if the sample names another namespace.
func (d *draft) relocate() bool {
	if slices.ContainsFunc(d.steps, func(s step) bool {
		return s.Apply != nil && cmp.Or(s.Apply.GetNamespace(), metav1.NamespaceDefault) != metav1.NamespaceDefault
	}) || slices.ContainsFunc(d.Installed, func(o *unstructured.Unstructured) bool { return o.GetNamespace() == metav1.NamespaceDefault }) {
		return false
	}
	for i, s := range d.steps {
		if s.Apply != nil {
			d.steps[i].Apply = s.Apply.DeepCopy()
			d.steps[i].Apply.SetNamespace(doomedNamespace)
		}
	}
	return true
}
