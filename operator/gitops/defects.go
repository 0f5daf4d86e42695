package gitops

import "github.com/settle/settle/operator/defect"

var (
	failedSyncLatch = defect.Defect{
		Name:     "failed-sync-latch",
		Summary:  "A sync that ran out of retries is never tried again at the same revision and source.",
		Upstream: true,
	}
	destinationIgnored = defect.Defect{
		Name:     "destination-ignored",
		Summary:  "A sync to the old destination counts for the new one, so without selfHeal a move never happens.",
		Upstream: true,
	}
	retriesPinRevision = defect.Defect{
		Name:     "retries-pin-revision",
		Summary:  "Retries repeat even a rejected manifest at its old revision, so with no limit a broken source blocks its fix.",
		Upstream: true,
	}
	endlessSelfHeal = defect.Defect{
		Name:     "endless-self-heal",
		Summary:  "Any patch counts as a difference, so a field that the server or admission rewrites is synced forever.",
		Upstream: true,
	}
	pruneMissesKinds = defect.Defect{
		Name:    "prune-misses-kinds",
		Summary: "Leftovers are sought only among the kinds that the source still renders.",
	}
	mapOrderedRender = defect.Defect{
		Name:    "map-ordered-render",
		Summary: "Helm parameters are rendered in the order of a Go map.",
	}
	finalizerNeedsSource = defect.Defect{
		Name:    "finalizer-needs-source",
		Summary: "The finalizer renders the source to learn what to delete, but namespace deletion removes the source first.",
	}
	staleCascade = defect.Defect{
		Name:    "stale-cascade",
		Summary: "The finalizer trusts the cache, and deletes the children of an Application recreated under the same name.",
	}
)

// Defects lists the faulty logic that [Setup] can switch on.
func Defects() []defect.Defect {
	return []defect.Defect{
		failedSyncLatch, destinationIgnored, retriesPinRevision, endlessSelfHeal,
		pruneMissesKinds, mapOrderedRender, finalizerNeedsSource, staleCascade,
	}
}
