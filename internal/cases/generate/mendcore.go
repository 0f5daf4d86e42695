package generate

import (
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// mendCore enforces the rules within one core object that fit no table.
func (s *step) mendCore(a altered) bool {
	o := a.now
	switch a.node.core {
	case "SeccompProfile", "AppArmorProfile":
		return o["type"] != "Localhost" || o["localhostProfile"] != nil
	case "SecurityContext":
		return o["privileged"] != true || o["allowPrivilegeEscalation"] != false
	case "ResourceRequirements":
		for name, request := range asObject(o["requests"]) {
			if exceeds(request, dig(o, "limits", name)) {
				return false
			}
			// Extended resources cannot be overcommitted.
			if amounts["requests"][name] == nil && name != "storage" && dig(o, "limits", name) == nil && a.changed("limits") {
				return false
			}
		}
		return a.node.key != "PodSpec.resources" || o["claims"] == nil
	case "NodeSelectorRequirement", "LabelSelectorRequirement":
		if a.node.name == "matchFields" {
			return len(asList(o["values"])) == 1
		}
		switch count := len(asList(o["values"])); o["operator"] {
		case "In", "NotIn":
			return count > 0
		case "Exists", "DoesNotExist":
			return count == 0
		}
		return false // Gt and Lt need a number
	case "NodeSelectorTerm":
		return len(asList(o["matchExpressions"]))+len(asList(o["matchFields"])) > 0
	case "FCVolumeSource":
		return len(asList(o["targetWWNs"]))+len(asList(o["wwids"])) > 0
	case "TypedLocalObjectReference", "TypedObjectReference":
		if o["kind"] == "VolumeSnapshot" {
			o["apiGroup"] = "snapshot.storage.k8s.io"
		}
		return o["kind"] != "PersistentVolumeClaim" || o["apiGroup"] == nil
	case "DownwardAPIVolumeFile":
		if ref := asObject(o["resourceFieldRef"]); ref != nil && ref["containerName"] == nil {
			name := dice.Pick(s.t, "container", namesIn(s.nearby(a.node, a.at, "PodSpec.containers")))
			ref["containerName"] = name
			return name != nil
		}
	case "ProjectedVolumeSource":
		var files []any
		visit(o, nil, func(v any, at fieldpath.Path) {
			if len(at) > 0 && slices.Contains([]string{"path", "keyPath", "credentialBundlePath", "certificateChainPath"}, at[len(at)-1].Key) {
				files = append(files, v)
			}
		})
		return !hasDuplicate(files)
	case "ServicePort":
		if service := a.node.parent.parent; o["nodePort"] != nil && a.changed("nodePort") {
			return service != nil && service.core == "ServiceSpec"
		}
	case "ServiceSpec":
		ports := asList(o["ports"])
		if len(valuesOf(ports, "nodePort")) > 0 && o["type"] != "LoadBalancer" {
			o["type"] = "NodePort"
		}
		headless := o["clusterIP"] == "None" && o["type"] != nil && o["type"] != "ClusterIP"
		return !headless && (len(ports) < 2 || len(namesIn(ports)) == len(ports)) && (len(ports) > 0 || len(asList(a.old["ports"])) == 0)
	case "Container":
		sidecarOnly := []string{"livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "resizePolicy"}
		if a.node.name == "initContainers" && slices.ContainsFunc(sidecarOnly, func(f string) bool { return o[f] != nil }) {
			o["restartPolicy"] = "Always"
		}
	}
	return true
}
