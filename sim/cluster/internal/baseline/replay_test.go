package baseline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
	"github.com/settle/settle/sim/trace"
)

const (
	poll = 10 * time.Millisecond
	// quiet is how long a test in real time must see no change to call a state settled.
	quiet = time.Second
	// longestWork is the longest gap between two changes that is not put down to a timer.
	longestWork = 250 * time.Millisecond
)

// cost is the real time that a case took.
type cost struct {
	// working ends each step at the poll after its last change, and counts no gap for more than longestWork.
	// No test could know that moment, so none could be faster.
	working time.Duration
	// settling is working and a quiet period for each step.
	settling time.Duration
	// whole leaves nothing out.
	whole time.Duration
}

func (c *cost) add(other cost) {
	c.working, c.settling, c.whole = c.working+other.working, c.settling+other.settling, c.whole+other.whole
}

// replay takes the cluster through the states at which a simulated run came to rest.
// The error is the first that it does not reach within patience.
func (c *cluster) replay(run *play.Recording, patience time.Duration) (total cost, _ error) {
	defer c.clear()
	before := &play.Checkpoint{Step: -1}
	for _, checkpoint := range run.Checkpoints {
		began := time.Now()
		for _, step := range run.Scenario.Steps[before.Step+1 : checkpoint.Step+1] {
			if step.Fault != nil {
				succeed(c, c.outage.begin(*step.Fault))
			}
		}
		c.write(before, checkpoint, run.Scenario.Steps[checkpoint.Step])
		working, err := c.await(began, outline(checkpoint.State.Objects), patience)
		if err != nil {
			return total, fmt.Errorf("after step %d: %w", checkpoint.Step+1, err)
		}
		total.add(cost{working, working + quiet, time.Since(began)})
		before = checkpoint
	}
	return total, nil
}

// write does what the user did between two checkpoints.
func (c *cluster) write(before, after *play.Checkpoint, last scenarios.Step) {
	for _, o := range after.Deleted {
		policy := cmp.Or(last.Delete.Propagation, metav1.DeletePropagationBackground)
		succeed(c, c.client.Delete(c.ctx, o.DeepCopy(), client.PropagationPolicy(policy)))
	}
	for _, input := range after.Inputs {
		o := input.DeepCopy()
		o.SetNamespace(cmp.Or(o.GetNamespace(), metav1.NamespaceDefault))
		i := slices.IndexFunc(before.Inputs, func(old *unstructured.Unstructured) bool { return play.Same(old, o) })
		switch {
		case i < 0:
			if o.GetNamespace() != metav1.NamespaceDefault {
				succeed(c, client.IgnoreAlreadyExists(c.client.Create(c.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: o.GetNamespace()}})))
			}
			succeed(c, c.client.Create(c.ctx, o))
		case before.Inputs[i] != input:
			succeed(c, c.client.Patch(c.ctx, o, mergePatch(must(jsonpatch.CreateMergePatch(must(before.Inputs[i].MarshalJSON()), must(input.MarshalJSON()))))))
		}
	}
}

func mergePatch(patch []byte) client.Patch { return client.RawPatch(types.MergePatchType, patch) }

// await polls until the cluster has the wanted outline and has been quiet.
func (c *cluster) await(began time.Time, want []string, patience time.Duration) (working time.Duration, _ error) {
	for last := began; ; time.Sleep(poll) {
		c.mu.Lock()
		changes := c.changes
		c.changes = nil
		c.mu.Unlock()
		for _, at := range changes {
			if at.After(last) {
				working, last = working+min(at.Sub(last), longestWork), at
			}
		}
		if time.Since(last) < quiet {
			continue
		}
		c.mu.Lock()
		got := outline(c.store.All())
		c.mu.Unlock()
		if slices.Equal(want, got) {
			return working.Truncate(poll) + poll, nil
		}
		if time.Since(began) > patience {
			return 0, fmt.Errorf("not the simulated state (-simulated +real):\n%s", gocmp.Diff(want, got))
		}
	}
}

// outline is what no schedule and no random name changes: the kinds of the objects, and what each Pod runs.
func outline(objects []trace.Object) (lines []string) {
	for _, o := range objects {
		switch object := o.Object.(type) {
		case *corev1.Pod:
			containers := slices.Clone(object.Spec.Containers)
			for i := range containers {
				containers[i].VolumeMounts = nil // stock envtest mounts no token
			}
			lines = append(lines, fmt.Sprintf("Pod, ready %v: %s", podutils.IsPodReady(object), must(json.Marshal([]any{containers, object.Spec.SecurityContext}))))
		case *corev1.Namespace, *corev1.ServiceAccount:
		default:
			if isFollowed(o.Resource) {
				lines = append(lines, o.Resource.Resource)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func isFollowed(resource schema.GroupVersionResource) bool {
	return !slices.Contains([]string{"events", "leases", "nodes", "storageclasses", "priorityclasses"}, resource.Resource)
}

// resourcesIn lists what the runs wrote.
func resourcesIn(runs []*play.Recording) (resources []schema.GroupVersionResource) {
	for _, run := range runs {
		for _, e := range run.Trace {
			for _, change := range e.Changes {
				if isFollowed(change.Resource) && !slices.Contains(resources, change.Resource) {
					resources = append(resources, change.Resource)
				}
			}
		}
	}
	return resources
}
