package generate

import (
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

// parts returns the objects of a core type in v.
func (n *node) parts(v any, core string) (found []object) {
	n.walk(v, nil, func(n *node, v any, _ fieldpath.Path) {
		if o := asObject(v); o != nil && n.core == core {
			found = append(found, o)
		}
	})
	return found
}

// volumeUsers are the types that name a volume, and the field that does.
var volumeUsers = [][2]string{{"VolumeMount", "name"}, {"VolumeDevice", "name"}, {"FileKeySelector", "volumeName"}}

// mendPod enforces the rules between the parts of a Pod or a look-alike.
func (s *step) mendPod(a altered) bool {
	for _, user := range volumeUsers {
		if a.node.core == user[0] && a.changed(user[1]) && !contains(s.learned.sharedVolumes, a.now[user[1]]) {
			return a.node.nearest(func(n *node) bool { return n.keyed("PodSpec.volumes") != nil }) != nil
		}
	}
	if a.node.core == "ResourceClaim" {
		return a.node.nearest(func(n *node) bool { return n.keyed("PodSpec.resourceClaims") != nil }) != nil
	}
	if !slices.ContainsFunc(a.node.fields, func(f *node) bool { return strings.HasPrefix(f.key, "PodSpec.") }) {
		return true
	}
	if a.node.core == "PodSpec" {
		mendClaims(a)
	}
	if volumes := a.node.keyed("PodSpec.volumes"); volumes != nil && !s.mendVolumes(a, volumes) {
		return false
	}
	return a.node.podAgrees(a.now) || a.old != nil && !a.node.podAgrees(a.old)
}

// mendVolumes drops the mounts of a volume that went, and adds the volume for a new mount.
func (s *step) mendVolumes(a altered, volumes *node) bool {
	volume := func(pod object, name any) object {
		list := asList(pod[volumes.name])
		if i := slices.IndexFunc(list, func(v any) bool { return nameOf(v) == name }); i >= 0 {
			return asObject(list[i])
		}
		return nil
	}
	a.node.walk(a.now, nil, func(n *node, v any, _ fieldpath.Path) {
		for _, f := range n.fields {
			if list := asList(dig(v, f.name)); len(list) > 0 && f.elem != nil && (f.elem.core == "VolumeMount" || f.elem.core == "VolumeDevice") {
				list = slices.DeleteFunc(list, func(e any) bool { return volume(a.old, nameOf(e)) != nil && volume(a.now, nameOf(e)) == nil })
				if asObject(v)[f.name] = list; len(list) == 0 {
					delete(asObject(v), f.name)
				}
			}
		}
	})
	for _, user := range volumeUsers {
		for _, use := range a.node.parts(a.now, user[0]) {
			name := use[user[1]]
			v := volume(a.now, name)
			if v == nil {
				// A sample may mount a volume that the operator adds.
				if contains(s.learned.sharedVolumes, name) && !s.redeclares(name) || contains(valuesOf(anys(a.node.parts(a.old, user[0])), user[1]), name) {
					continue
				}
				list := asList(a.now[volumes.name])
				switch user[0] {
				case "VolumeDevice":
					v = object{"persistentVolumeClaim": object{"claimName": blockClaim}}
				case "FileKeySelector":
					v = object{"emptyDir": object{}}
				default:
					v = asObject(s.invent(volumes.elem, a.at.Key(volumes.name).Index(len(list))))
				}
				if v == nil {
					return false
				}
				v["name"], a.now[volumes.name] = name, append(list, v)
			}
			isBlock := dig(v, "persistentVolumeClaim", "claimName") == blockClaim
			wasDevice := user[0] == "VolumeDevice" && equal(v, volume(a.old, name))
			if isBlock != (user[0] == "VolumeDevice") && !wasDevice || user[0] == "FileKeySelector" && v["emptyDir"] == nil {
				return false
			}
		}
	}
	return true
}

// mendClaims declares the resource claims that containers use.
func mendClaims(a altered) {
	for _, claim := range a.node.parts(a.now, "ResourceClaim") {
		if !contains(namesIn(a.now["resourceClaims"]), claim["name"]) {
			a.now["resourceClaims"] = append(asList(a.now["resourceClaims"]), object{"name": claim["name"], "resourceClaimName": claim["name"]})
		}
	}
}

// podAgrees checks what Kubernetes asks of a Pod as a whole.
func (n *node) podAgrees(pod object) bool {
	containers := slices.Concat(asList(pod["containers"]), asList(pod["initContainers"]))
	ports := elementsOf(valuesOf(containers, "ports"))
	if hasDuplicate(namesIn(containers)) || hasDuplicate(namesIn(ports)) ||
		hasDuplicate(valuesOf(ports, "hostPort")) || hasDuplicate(valuesOf(ports, "containerPort")) {
		return false
	}
	for _, container := range containers {
		setting := func(name string) any {
			return pickFirst(valuesOf(valuesOf([]any{container, pod}, "securityContext"), name))
		}
		if setting("runAsNonRoot") == true && setting("runAsUser") == int64(0) {
			return false // the kubelet would not start it
		}
	}
	on := func(field string) bool { return pod[field] == true }
	has := func(core string) bool { return len(n.parts(pod, core)) > 0 }
	remapsPort := slices.ContainsFunc(ports, func(p any) bool { return dig(p, "hostPort") != nil && dig(p, "hostPort") != dig(p, "containerPort") })
	return !slices.Contains([]bool{
		on("hostNetwork") && (remapsPort || hasDuplicate(valuesOf(ports, "containerPort"))),
		on("hostPID") && on("shareProcessNamespace"),
		(on("hostNetwork") || on("hostIPC")) && has("Sysctl"),
		pod["hostUsers"] == false && (on("hostNetwork") || on("hostPID") || on("hostIPC") || has("VolumeDevice")),
		pod["hostnameOverride"] != nil && (on("hostNetwork") || on("setHostnameAsFQDN")),
		pod["os"] != nil && has("WindowsSecurityContextOptions"),
		pod["nodeName"] != nil && pod["schedulingGates"] != nil,
		pod["dnsPolicy"] == "None" && dig(pod, "dnsConfig", "nameservers") == nil,
		len(asList(dig(pod, "dnsConfig", "nameservers"))) > 3,
	}, true)
}

// redeclares now and then gives a volume of the operator's a second declaration.
func (s *step) redeclares(name any) bool {
	return s.mounts == "" && dice.Chance(s.t, "declare the volume", 20) && contains(s.usableNames("Volume.name"), name)
}

// repeatsContainer reports whether the step gave one name to containers in two lists of one object. Whatever the lists are called, they end in one Pod.
func (s *step) repeatsContainer() bool {
	count := func(doc object) (repeats int) {
		s.kind.root.walk(doc, nil, func(n *node, v any, _ fieldpath.Path) {
			var names []any
			for _, f := range n.fields {
				if f.elem != nil && f.elem.core == "Container" {
					names = append(names, namesIn(dig(v, f.name))...)
				}
			}
			for i, name := range names {
				if contains(names[:i], name) {
					repeats++
				}
			}
		})
		return repeats
	}
	repeats := count(s.doc)
	return repeats > 0 && repeats > count(s.old)
}
