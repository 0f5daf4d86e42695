package generate

import (
	"strings"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/cases/dice"
)

var (
	topologyKeys = words("kubernetes.io/hostname topology.kubernetes.io/zone topology.kubernetes.io/region")
	portNumbers  = values(8081, 8443, 9090, 9100, 9443, 3000, 5000, 7000)
	images       = words("registry.example.com/tools/helper:1.0 registry.example.com/tools/helper:1.1 busybox:1.36 nginx:1.27")
	addresses    = words("192.0.2.10 192.0.2.11 192.0.2.12")
	labelKeys    = words("team tier example.com/owner environment app.kubernetes.io/part-of")
	labelValues  = words("alpha beta gamma")
	commands     = values(words("sh -c true"), words("sleep 3600"), words("/bin/true"), words("cat /tmp/ready"))
)

// coreValues are valid values by "Type.field" or, for any core type, by "field".
// For a list they are its elements.
var coreValues = map[string][]any{
	"PodSpec.terminationGracePeriodSeconds": values(10, 45, 60),
	"PodSpec.dnsPolicy":                     words("ClusterFirst Default ClusterFirstWithHostNet"),
	"PodSpec.nodeName":                      words("node-a node-b"),
	"PodSpec.schedulerName":                 words("other-scheduler"),
	"PodSpec.priority":                      values(lowPriority),
	"PodSpec.preemptionPolicy":              words("PreemptLowerPriority"),
	"PodOS.name":                            words("linux"),
	"PodReadinessGate.conditionType":        words("example.com/ready example.com/attached"),
	"PodSchedulingGate.name":                words("example.com/quota example.com/approval"),
	"PodDNSConfig.nameservers":              addresses,
	"PodDNSConfig.searches":                 words("corp.example.com lab.example.com"),
	"PodDNSConfigOption.name":               words("ndots timeout attempts"),
	"PodDNSConfigOption.value":              words("1 2 3"),
	"HostAlias.ip":                          addresses,
	"HostAlias.hostnames":                   words("db.example.com cache.example.com"),

	"Container.name":                           words("sidecar helper exporter proxy logger agent"),
	"Container.args":                           words("--verbose --log-level=debug --workers=2 --color=false"),
	"Container.workingDir":                     words("/tmp /srv /work"),
	"Container.restartPolicy":                  words("Always"),
	"Container.terminationMessagePath":         words("/tmp/termination-log /var/log/exit"),
	"Container.terminationMessagePolicy":       words("File FallbackToLogsOnError"),
	"Container.imagePullPolicy":                words("Always IfNotPresent IfNotPresent Always Never"),
	"ImageVolumeSource.pullPolicy":             words("Always IfNotPresent"),
	"ImageVolumeSource.reference":              images,
	"ContainerResizePolicy.resourceName":       words("cpu memory"),
	"ContainerResizePolicy.restartPolicy":      words("NotRequired"),
	"ContainerRestartRule.action":              words("Restart"),
	"ContainerRestartRuleOnExitCodes.operator": words("In NotIn"),
	"ContainerRestartRuleOnExitCodes.values":   values(1, 42, 137),
	"ContainerPort.name":                       words("metrics admin debug grpc web peer"),
	"ContainerPort.containerPort":              portNumbers,
	"ContainerPort.hostPort":                   values(18080, 18081, 18082, 18083),
	"ContainerPort.hostIP":                     words("127.0.0.1 0.0.0.0"),
	"protocol":                                 words("TCP TCP UDP"),

	"EnvVar.name":                    words("LOG_LEVEL EXTRA_OPTS FEATURE_FLAG TZ_NAME CACHE_MODE API_REGION ZONE_HINT"),
	"EnvVar.value":                   words("debug info 1 true eu-west"),
	"EnvFromSource.prefix":           words("APP_ EXTRA_"),
	"ObjectFieldSelector.apiVersion": words("v1"),
	"ObjectFieldSelector.fieldPath":  words("metadata.name metadata.namespace metadata.uid"),
	"ResourceFieldSelector.resource": words("limits.cpu limits.memory requests.cpu requests.memory"),
	"ResourceFieldSelector.divisor":  words("1"),
	"FileKeySelector.key":            words("TOKEN MODE"),

	"Probe.initialDelaySeconds":           values(1, 5, 10, 15),
	"Probe.timeoutSeconds":                values(1, 2, 5),
	"Probe.periodSeconds":                 values(5, 10, 20),
	"Probe.failureThreshold":              values(2, 3, 6),
	"Probe.terminationGracePeriodSeconds": values(10, 20),
	"HTTPGetAction.path":                  words("/healthz /ready /"),
	"HTTPGetAction.scheme":                words("HTTP HTTPS"),
	"HTTPHeader.name":                     words("Accept X-Probe"),
	"GRPCAction.port":                     portNumbers,
	"SleepAction.seconds":                 values(1, 2, 5),
	"host":                                words("localhost 127.0.0.1"),

	"runAsUser":                values(1000, 1001, 65534, 0),
	"runAsGroup":               values(1000, 3000, 65534),
	"fsGroup":                  values(1000, 2000),
	"supplementalGroups":       values(4000, 5000, 6000),
	"supplementalGroupsPolicy": words("Merge Strict"),
	"fsGroupChangePolicy":      words("OnRootMismatch Always"),
	"seLinuxChangePolicy":      words("Recursive"),
	"procMount":                words("Default"),
	"hostProcess":              values(false),
	"gmsaCredentialSpec":       words(`{"CmsPlugins":[]} {}`),
	"Capabilities.add":         words("NET_BIND_SERVICE NET_ADMIN SYS_TIME"),
	"Capabilities.drop":        words("ALL NET_RAW MKNOD"),
	"SELinuxOptions.level":     words("s0:c1,c2 s0:c3,c4"),
	"SeccompProfile.type":      words("RuntimeDefault Unconfined"),
	"AppArmorProfile.type":     words("RuntimeDefault Unconfined"),
	"Sysctl.name":              words("net.ipv4.tcp_syncookies kernel.shm_rmid_forced"),
	"Sysctl.value":             words("0 1"),

	"Volume.name":                 volumeNames,
	"VolumeMount.mountPath":       words("/mnt/extra /mnt/data /etc/extra /var/cache/extra /opt/extra /scratch"),
	"VolumeMount.subPath":         words("current part"),
	"VolumeMount.subPathExpr":     words("logs/$(HOSTNAME) runs/$(HOSTNAME)"),
	"VolumeDevice.name":           words("block-a block-b"),
	"VolumeDevice.devicePath":     words("/dev/xvda /dev/xvdb"),
	"FileKeySelector.volumeName":  words("env-files more-env-files"),
	"mountPropagation":            words("None HostToContainer"),
	"recursiveReadOnly":           words("Disabled IfPossible"),
	"defaultMode":                 values(0o400, 0o440, 0o644, 0o755),
	"mode":                        values(0o400, 0o440, 0o644),
	"path":                        words("settings.conf token.txt extra/info ca.pem name.txt"),
	"fsType":                      words("ext4 xfs"),
	"partition":                   values(1, 2),
	"lun":                         values(0, 1, 2),
	"monitors":                    words("192.0.2.10:6789 192.0.2.11:6789"),
	"driver":                      words("disk.example.com files.example.com"),
	"signerName":                  words("example.com/signer example.com/other"),
	"keyType":                     words("ED25519 ECDSAP256"),
	"credentialBundlePath":        words("bundle.pem credentials.pem"),
	"keyPath":                     words("key.pem private.pem"),
	"certificateChainPath":        words("chain.pem certificates.pem"),
	"expirationSeconds":           values(3600, 7200, 86400),
	"maxExpirationSeconds":        values(7200, 86400),
	"HostPathVolumeSource.path":   words("/var/log /tmp /var/lib/extra"),
	"HostPathVolumeSource.type":   words("DirectoryOrCreate Directory"),
	"EmptyDirVolumeSource.medium": words("Memory"),
	"NFSVolumeSource.path":        words("/exports/a /exports/b"),
	"CephFSVolumeSource.path":     words("/a /b"),
	"secretFile":                  words("/etc/ceph/a.secret /etc/ceph/b.secret"),
	"keyring":                     words("/etc/ceph/keyring /etc/ceph/other"),
	"targetPortal":                words("192.0.2.10:3260 192.0.2.11:3260"),
	"portals":                     words("192.0.2.12:3260 192.0.2.13:3260"),
	"iqn":                         words("iqn.2001-04.com.example:a iqn.2001-04.com.example:b"),
	"initiatorName":               words("iqn.2001-04.com.example:c iqn.2001-04.com.example:d"),
	"registry":                    words("192.0.2.10:7861 192.0.2.11:7861"),
	"cachingMode":                 words("None ReadOnly ReadWrite"),
	"diskURI":                     words("https://disks.example.com/a.vhd https://disks.example.com/b.vhd"),
	"AzureDiskVolumeSource.kind":  words("Shared Dedicated"),
	"storageMode":                 words("ThinProvisioned ThickProvisioned"),
	"accessModes":                 words("ReadWriteOnce ReadWriteMany"),
	"volumeMode":                  words("Filesystem"),
	"apiGroup":                    words("snapshot.storage.k8s.io"),
	"kind":                        words("VolumeSnapshot"),

	"topologyKey":                       topologyKeys,
	"weight":                            values(1, 50, 100),
	"maxSkew":                           values(1, 2),
	"minDomains":                        values(1, 2),
	"whenUnsatisfiable":                 words("ScheduleAnyway DoNotSchedule"),
	"nodeAffinityPolicy":                words("Honor Ignore"),
	"nodeTaintsPolicy":                  words("Honor Ignore"),
	"matchLabelKeys":                    words("example.com/revision example.com/shard"),
	"mismatchLabelKeys":                 words("example.com/tenant example.com/cell"),
	"NodeSelectorRequirement.key":       words("kubernetes.io/arch disktype example.com/pool"),
	"NodeSelectorRequirement.operator":  words("In NotIn"),
	"LabelSelectorRequirement.key":      labelKeys,
	"LabelSelectorRequirement.operator": words("In NotIn"),
	"Toleration.key":                    words("dedicated example.com/gpu example.com/spot maintenance"),
	"Toleration.operator":               words("Equal Exists"),
	"Toleration.effect":                 words("NoSchedule PreferNoSchedule NoExecute"),
	"Toleration.tolerationSeconds":      values(60, 600),

	"ServiceSpec.type":         words("ClusterIP NodePort LoadBalancer"),
	"ServicePort.name":         words("metrics admin debug grpc web peer"),
	"ServicePort.port":         portNumbers,
	"ServicePort.targetPort":   portNumbers,
	"appProtocol":              words("http https"),
	"externalIPs":              addresses,
	"loadBalancerIP":           addresses,
	"loadBalancerSourceRanges": words("192.0.2.0/24 198.51.100.0/24"),
	"externalTrafficPolicy":    words("Cluster Local"),
	"internalTrafficPolicy":    words("Cluster Local"),
	"ipFamilyPolicy":           words("SingleStack PreferDualStack"),
	"sessionAffinity":          words("None ClientIP"),
	"trafficDistribution":      words("PreferSameZone PreferSameNode"),
}

var volumeNames = words("extra-data extra-config scratch cache-dir shared-files extra-certs")

// amounts are resource lists. Some are not in canonical form, as in real manifests.
var amounts = map[string]map[string][]any{
	"requests": {"cpu": words("50m 100m 0.1 250m"), "memory": words("64Mi 128Mi 0.25Gi"), "ephemeral-storage": words("100Mi 200Mi")},
	"limits":   {"cpu": words("500m 0.5 1 1000m 2"), "memory": words("512Mi 1Gi 1024Mi"), "ephemeral-storage": words("1Gi 2Gi")},
	// A Pod's own resources must cover the sum of its containers'.
	"pod requests":     {"cpu": words("16 24"), "memory": words("32Gi 48Gi")},
	"pod limits":       {"cpu": words("32 48"), "memory": words("64Gi 96Gi")},
	"storage requests": {"storage": words("1Gi 2Gi 5Gi")},
	"storage limits":   {"storage": words("10Gi 20Gi")},
	"overhead":         {"cpu": words(runtimeOverhead)},
}

// amountsOf returns the table for a resource list, or nil if n is none.
func amountsOf(n *node) map[string][]any {
	switch {
	case n.shape != mapShape || n.key == "":
		return nil
	case n.parent.key == "PodSpec.resources":
		return amounts["pod "+n.name]
	case n.parent.core == "VolumeResourceRequirements":
		return amounts["storage "+n.name]
	}
	return amounts[n.name]
}

// dependentValues returns the choices for a core field that depends on its
// surroundings, and whether n is one.
func (s *step) dependentValues(n *node, at fieldpath.Path) ([]any, bool) {
	switch n.key {
	case "PodSpec.restartPolicy":
		if current := valueAt(s.doc, at); current == "Never" || current == "OnFailure" {
			return words("Never OnFailure"), true
		}
		return words("Always"), true
	case "Probe.successThreshold":
		if isReadiness(n.parent) {
			return values(1, 2), true
		}
		return values(1), true
	case "Probe.terminationGracePeriodSeconds":
		return nil, isReadiness(n.parent)
	case "HTTPGetAction.port", "TCPSocketAction.port":
		var ports []any
		for _, port := range asList(s.nearby(n, at, "Container.ports")) {
			ports = append(ports, dig(port, "containerPort"))
			ports = append(ports, namesIn([]any{port})...)
		}
		return append(ports, int64(8080)), true
	case "ResourceFieldSelector.containerName":
		return namesIn(s.nearby(n, at, "PodSpec.containers")), true
	case "VolumeMount.name":
		if s.mounts != "" {
			return []any{s.mounts}, true
		}
		if len(s.learned.sharedVolumes) > 0 && s.only == nil && dice.Chance(s.t, "operator's volume", 15) {
			s.borrowed = true
			return s.learned.sharedVolumes, true
		}
		if existing := namesIn(s.nearby(n, at, "PodSpec.volumes")); len(existing) > 0 && dice.Chance(s.t, "existing volume", 35) {
			return existing, true
		}
		if borrowed := s.borrow("Volume.name"); borrowed != nil {
			return borrowed, true
		}
		return volumeNames, true
	case "NodeSelectorRequirement.key":
		return words("metadata.name"), n.parent.name == "matchFields"
	}
	return nil, false
}

func isReadiness(probe *node) bool { return strings.Contains(strings.ToLower(probe.name), "read") }

// nearby returns the value of a core field in the closest object around at that can have it.
func (s *step) nearby(n *node, at fieldpath.Path, key string) any {
	owner := n.nearest(func(a *node) bool { return a.keyed(key) != nil })
	if owner == nil {
		return nil
	}
	return dig(valueAt(s.doc, at[:len(owner.path)]), owner.keyed(key).name)
}
