package selftest

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/cluster"
)

// The phases and conditions in this file are those of pkg/controller/volume and pkg/volume/util in k8s.io/kubernetes.

func claimUser(name string) *corev1.Pod {
	pod := podFrom("{containers: [{name: app, image: app, volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}")
	pod.Name = name
	return pod
}

func storageClass(fields string) client.Object {
	return objectFrom("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: own}, " + fields + "}")
}

func claimWith(fields string) client.Object {
	return objectFrom("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, " + fields + "}}")
}

func phaseOfClaim(t *testing.T, run *sim.Run) corev1.PersistentVolumeClaimPhase {
	t.Helper()
	return only[*corev1.PersistentVolumeClaim](t, run).Status.Phase
}

func TestWhichClaimsBind(t *testing.T) {
	for _, test := range []struct{ claim, want string }{
		{"storageClassName: own", "Bound disk"},
		{"storageClassName: own, volumeMode: Block", "Pending "},
		{`storageClassName: ""`, "Pending "},
		{"volumeName: other", "Pending other"},
		{"selector: {matchLabels: {a: b}}", "Pending "},
		{"storageClassName: of-the-users-cluster", "Bound pvc-"},
	} {
		t.Run(test.claim, func(t *testing.T) {
			run := start(t, idleOperator)
			applyAndSettle(t, run, storageClass("provisioner: kubernetes.io/no-provisioner"), objectFrom(
				"{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {storageClassName: own, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, hostPath: {path: /d}}}"),
				claimWith(test.claim))
			claim := only[*corev1.PersistentVolumeClaim](t, run)
			says(t, fmt.Sprint(claim.Status.Phase, " ", claim.Spec.VolumeName), test.want)
		})
	}
}

func TestAClaimWaitsForItsFirstConsumer(t *testing.T) {
	for name, objects := range map[string][]client.Object{
		"in its own class": {storageClass("provisioner: example.com/disk, volumeBindingMode: WaitForFirstConsumer"), claimWith("storageClassName: own")},
		"by the profile":   {claimOf("1Gi")},
	} {
		t.Run(name, func(t *testing.T) {
			run := start(t, idleOperator, must(cluster.Named("wait-for-first-consumer")))
			applyAndSettle(t, run, objects...)
			equal(t, "alone", phaseOfClaim(t, run), corev1.ClaimPending)
			applyAndSettle(t, run, claimUser("solo"))
			equal(t, "with a Pod", phaseOfClaim(t, run), corev1.ClaimBound)
			equal(t, "the Pod", stateOfPod(only[*corev1.Pod](t, run)), "Running app:running")
		})
	}
}

func TestARetainedVolumeCanBeBoundAgain(t *testing.T) {
	run, claim := start(t, idleOperator), claimWith("storageClassName: own")
	applyAndSettle(t, run, storageClass("provisioner: example.com/disk, reclaimPolicy: Retain"), claim)
	equal(t, "in use", only[*corev1.PersistentVolume](t, run).Status.Phase, corev1.VolumeBound)
	claim.SetNamespace("default")
	succeed(t, run.Client().Delete(background, claim))
	succeed(t, run.Settle())
	volume := only[*corev1.PersistentVolume](t, run)
	equal(t, "without its claim", volume.Status.Phase, corev1.VolumeReleased)
	applyAndSettle(t, run, claimWith("storageClassName: own, volumeName: "+volume.Name))
	equal(t, "a new claim, while the volume names the old", phaseOfClaim(t, run), corev1.ClaimPending)
	volume.Spec.ClaimRef = nil
	succeed(t, run.Client().Update(background, volume))
	succeed(t, run.Settle())
	equal(t, "once it does not", phaseOfClaim(t, run), corev1.ClaimBound)
}

func TestAPodNeitherStartsOnNorHoldsAClaimThatIsBeingDeleted(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, claimOf("1Gi"), claimUser("old"))
	succeed(t, run.Client().Delete(background, claimOf("1Gi")))
	applyAndSettle(t, run, claimUser("new"))
	succeed(t, run.Client().Delete(background, claimUser("old")))
	succeed(t, run.Settle())
	equal(t, "claims", count[*corev1.PersistentVolumeClaim](run), 0)
	equal(t, "the new Pod", conditionsOfPod(only[*corev1.Pod](t, run)), []string{"PodScheduled False Unschedulable"})
	applyAndSettle(t, run, claimOf("1Gi"))
	equal(t, "with a new claim", stateOfPod(only[*corev1.Pod](t, run)), "Running app:running")
}

func TestAFileSystemGrowsOnlyUnderAPod(t *testing.T) {
	run := start(t, idleOperator)
	applyAndSettle(t, run, claimOf("1Gi"))
	applyAndSettle(t, run, claimOf("2Gi"))
	status := only[*corev1.PersistentVolumeClaim](t, run).Status
	equal(t, "alone", fmt.Sprint(status.Conditions[0].Type, " ", status.Capacity.Storage(), only[*corev1.PersistentVolume](t, run).Spec.Capacity.Storage()), "FileSystemResizePending 1Gi 2Gi")
	applyAndSettle(t, run, claimUser("solo"))
	status = only[*corev1.PersistentVolumeClaim](t, run).Status
	equal(t, "with a Pod", fmt.Sprint(len(status.Conditions), status.Capacity.Storage()), "0 2Gi")
}
