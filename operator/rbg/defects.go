package rbg

import "github.com/settle/settle/operator/defect"

var (
	probeDefaults = defect.Defect{Name: "probe-defaults", Upstream: true,
		Summary: "compares probes without the server's defaults, so the role always counts as changed and the partition stays up"}
	droppedEvent = defect.Defect{Name: "dropped-event", Upstream: true,
		Summary: "filters workload updates by a few chosen fields, and so drops the one that the second stage of a roll waits for"}
	foreignAnnotation = defect.Defect{Name: "foreign-annotation", Upstream: true,
		Summary: "counts another writer's label or annotation on a workload as a change, so the partition stays up"}
	unwatchedService = defect.Defect{Name: "unwatched-service", Upstream: true,
		Summary: "does not watch its Services"}
	longName = defect.Defect{Name: "long-name", Upstream: true,
		Summary: "cuts a workload's name to 63 characters, which leaves no room for its Pods' labels"}
	envOrder = defect.Defect{Name: "env-order",
		Summary: "sorts env before comparing, so a new order never reaches the Pods"}
	ignoredDrift = defect.Defect{Name: "ignored-drift",
		Summary: "trusts the hash label and never looks at the live template"}
	keptWorkload = defect.Defect{Name: "kept-workload",
		Summary: "leaves the children of a removed role running"}
	selectorLabels = defect.Defect{Name: "selector-labels",
		Summary: "copies the group's labels into the immutable selector"}
	replicasFight = defect.Defect{Name: "replicas-fight",
		Summary: "pulls replicas back from an autoscaler"}
	replicasInHash = defect.Defect{Name: "replicas-in-hash",
		Summary: "stamps the template with a hash that covers the replica count"}
	mapOrderEnv = defect.Defect{Name: "map-order-env",
		Summary: "builds an env list by ranging over a map"}
	statusTimestamp = defect.Defect{Name: "status-timestamp",
		Summary: "writes the time into status on each pass"}
	stuckRoll = defect.Defect{Name: "stuck-roll",
		Summary: "takes a new template only while every Pod is ready, so a bad image cannot be corrected"}
	buildDigest = defect.Defect{Name: "build-digest",
		Summary: "stamps the template with a hash of a struct that gains fields between builds"}
)

// Defects lists the faulty logic that [Setup] can switch on.
func Defects() []defect.Defect {
	return []defect.Defect{
		probeDefaults, droppedEvent, foreignAnnotation, unwatchedService, longName,
		envOrder, ignoredDrift, keptWorkload, selectorLabels, replicasFight,
		replicasInHash, mapOrderEnv, statusTimestamp, stuckRoll, buildDigest,
	}
}
