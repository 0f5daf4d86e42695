package jenkins

import "github.com/settle/settle/operator/defect"

var (
	pullPolicy = defect.Defect{Name: "pull-policy", Upstream: true,
		Summary: "restarts the Pod when its pull policy differs from the spec's, which admission may overwrite"}
	priorityClass = defect.Defect{Name: "priority-class", Upstream: true,
		Summary: "restarts the Pod when its priority class differs from the spec's, which admission may fill in"}
	homeMount = defect.Defect{Name: "home-mount", Upstream: true,
		Summary: "appends the user's mounts to its own without merging, so a mount path repeats"}
	staleStatus = defect.Defect{Name: "stale-status", Upstream: true,
		Summary: "restarts a new Pod when the cached status does not mention it yet"}
	probeDefaults = defect.Defect{Name: "probe-defaults", Upstream: true,
		Summary: "compares the Pod's probes with ones that lack the server's defaults"}
	serverDefaults = defect.Defect{Name: "server-defaults", Upstream: true,
		Summary: "compares the Pod's volumes, env, ports and hooks with ones that lack the server's defaults"}
	injectedSidecar = defect.Defect{Name: "injected-sidecar", Upstream: true,
		Summary: "restarts the Pod when it has more containers than the spec"}
	injectedEnv = defect.Defect{Name: "injected-env", Upstream: true,
		Summary: "restarts the Pod when a container has more env entries than the spec"}
	ignoredTolerations = defect.Defect{Name: "ignored-tolerations", Upstream: true,
		Summary: "leaves tolerations and host aliases out of the comparison"}
	missedRemoval = defect.Defect{Name: "missed-removal", Upstream: true,
		Summary: "checks only that the wanted labels, annotations and node selector are on the Pod, so removals are missed"}
	unwatchedService = defect.Defect{Name: "unwatched-service", Upstream: true,
		Summary: "does not watch its Services"}
	probePanic = defect.Defect{Name: "probe-panic", Upstream: true,
		Summary: "takes every probe of the master for an HTTP probe, and panics on any other"}
	givesUp = defect.Defect{Name: "gives-up", Upstream: true,
		Summary: "stops retrying once the same error has occurred ten times"}
	upgradeRestart = defect.Defect{Name: "upgrade-restart", Upstream: true,
		Summary: "restarts the Pod when the operator's version has changed"}
	quantityText = defect.Defect{Name: "quantity-text",
		Summary: "compares quantities as text, which the server respells"}
	nilEmpty = defect.Defect{Name: "nil-empty",
		Summary: "tells an empty list in the spec from an absent one in the Pod"}
	pairedCreates = defect.Defect{Name: "paired-creates",
		Summary: "creates the Role and its binding behind one existence test"}
	stuckFinalizer = defect.Defect{Name: "stuck-finalizer",
		Summary: "holds a finalizer until it has read a Secret that may be deleted first"}
)

// Defects lists the faulty logic that [Setup] can switch on.
func Defects() []defect.Defect {
	return []defect.Defect{
		pullPolicy, priorityClass, homeMount, staleStatus, probeDefaults, serverDefaults, injectedSidecar,
		injectedEnv, ignoredTolerations, missedRemoval, unwatchedService, probePanic,
		givesUp, upgradeRestart, quantityText, nilEmpty, pairedCreates, stuckFinalizer,
	}
}
