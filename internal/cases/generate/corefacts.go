package generate

import "strings"

// This file holds what Kubernetes' validation and defaulting know and a CRD's
// schema does not. The tests check it against the real code.

func setOf(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// coreRequired and coreOptional are the exceptions to "required unless omitempty".
var (
	coreRequired = setOf(`PodTemplateSpec.spec Container.image ExecAction.command LocalObjectReference.name
		SecretVolumeSource.secretName ConfigMapVolumeSource.name SecretProjection.name ConfigMapProjection.name
		ConfigMapEnvSource.name SecretEnvSource.name ConfigMapKeySelector.name SecretKeySelector.name
		EphemeralVolumeSource.volumeClaimTemplate PersistentVolumeClaimSpec.accessModes PersistentVolumeClaimSpec.resources
		VolumeResourceRequirements.requests ImageVolumeSource.reference StorageOSVolumeSource.volumeName
		ScaleIOVolumeSource.volumeName PodDNSConfigOption.name HostAlias.hostnames Toleration.key ServicePort.name
		PodCertificateProjection.signerName PodCertificateProjection.keyType DownwardAPIProjection.items
		DownwardAPIVolumeSource.items ContainerRestartRule.action ContainerRestartRule.exitCodes
		ContainerRestartRuleOnExitCodes.operator ContainerRestartRuleOnExitCodes.values PodAffinityTerm.labelSelector
		TopologySpreadConstraint.labelSelector NodeSelectorRequirement.values LabelSelectorRequirement.values
		SessionAffinityConfig.clientIP ClientIPConfig.timeoutSeconds`)
	coreOptional = setOf(`GRPCAction.service TypedLocalObjectReference.apiGroup TypedObjectReference.apiGroup`)
)

const unusualVolumes = `gcePersistentDisk awsElasticBlockStore gitRepo nfs iscsi glusterfs rbd flexVolume cinder cephfs
	flocker fc azureFile vsphereVolume quobyte azureDisk photonPersistentDisk portworxVolume scaleIO storageos csi image`

const volumeSources = "emptyDir configMap secret projected downwardAPI hostPath persistentVolumeClaim ephemeral " + unusualVolumes

var coreRarity = func() map[string]rarity {
	table := map[string]rarity{}
	mark := func(r rarity, owners, fields string) {
		for owner := range strings.FieldsSeq(owners) {
			for field := range strings.FieldsSeq(fields) {
				table[owner+"."+field] = r
			}
		}
	}
	mark(focusOnly, "Volume VolumeSource", unusualVolumes)
	mark(focusOnly, "PodSpec", `hostNetwork hostPID hostIPC hostUsers hostname subdomain hostnameOverride setHostnameAsFQDN
		os overhead priority preemptionPolicy resources serviceAccount restartPolicy`)
	mark(focusOnly, "Container", "restartPolicy restartPolicyRules resizePolicy volumeDevices")
	mark(focusOnly, "ContainerPort", "hostPort hostIP")
	mark(focusOnly, "SecurityContext PodSecurityContext", "windowsOptions seLinuxOptions appArmorProfile procMount sysctls")
	mark(focusOnly, "SeccompProfile AppArmorProfile", "localhostProfile")
	mark(focusOnly, "VolumeProjection", "clusterTrustBundle podCertificate")
	mark(focusOnly, "VolumeMount", "subPathExpr recursiveReadOnly mountPropagation")
	mark(focusOnly, "EnvVarSource", "fileKeyRef")
	mark(focusOnly, "HTTPGetAction TCPSocketAction", "host")
	mark(focusOnly, "Probe", "terminationGracePeriodSeconds")
	mark(focusOnly, "LifecycleHandler", "tcpSocket")
	mark(focusOnly, "NodeSelectorTerm", "matchFields")
	mark(focusOnly, "PodAffinityTerm TopologySpreadConstraint", "matchLabelKeys mismatchLabelKeys")
	mark(focusOnly, "ServiceSpec", "externalIPs selector")
	mark(focusOnly, "ServicePort", "nodePort")
	mark(focusOnly, "PersistentVolumeClaimSpec", "volumeMode")

	mark(stalling, "PodSpec", "schedulingGates readinessGates schedulerName nodeName resourceClaims")
	mark(stalling, "ResourceRequirements", "claims")
	mark(stalling, "Volume VolumeSource", "ephemeral")
	mark(stalling, "PersistentVolumeClaimSpec", "selector volumeName dataSource dataSourceRef volumeAttributesClassName")

	// Workloads forbid these, or a Pod with them could not be deleted.
	mark(never, "PodSpec", "ephemeralContainers activeDeadlineSeconds")
	mark(never, "ObjectMeta", `name generateName namespace finalizers ownerReferences uid resourceVersion generation selfLink
		creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields`)
	// These are immutable, or valid only with knowledge of the cluster's network.
	mark(never, "ServiceSpec", "clusterIP clusterIPs ipFamilies healthCheckNodePort loadBalancerClass externalName")
	// These are behind feature gates that are off by default.
	mark(never, "PodSpec", "schedulingGroup evictionResponders")
	mark(never, "Lifecycle", "stopSignal")
	mark(never, "TypedObjectReference", "namespace")
	mark(never, "HTTPGetAction", "protocol")
	mark(never, "GRPCAction EmptyDirVolumeSource", "mode")
	mark(never, "VolumeMount", "bindMountOptions")
	mark(never, "SecretVolumeSource ConfigMapVolumeSource DownwardAPIVolumeSource ProjectedVolumeSource", "defaultUser")
	mark(never, "KeyToPath DownwardAPIVolumeFile ServiceAccountTokenProjection ClusterTrustBundleProjection PodCertificateProjection", "user")
	return table
}()

// exactlyOne lists the fields of which a type must have one and no more.
var exactlyOne = map[string]string{
	"Volume":                       volumeSources,
	"VolumeSource":                 volumeSources,
	"VolumeProjection":             "secret configMap downwardAPI serviceAccountToken clusterTrustBundle podCertificate",
	"Probe":                        "httpGet tcpSocket exec grpc",
	"LifecycleHandler":             "exec httpGet sleep tcpSocket",
	"EnvVar":                       "value valueFrom",
	"EnvVarSource":                 "fieldRef resourceFieldRef configMapKeyRef secretKeyRef fileKeyRef",
	"EnvFromSource":                "configMapRef secretRef",
	"DownwardAPIVolumeFile":        "fieldRef resourceFieldRef",
	"FlockerVolumeSource":          "datasetName datasetUUID",
	"FCVolumeSource":               "targetWWNs wwids",
	"ClusterTrustBundleProjection": "name signerName",
	"PodCertificateProjection":     "credentialBundlePath keyPath certificateChainPath",
	"PodResourceClaim":             "resourceClaimName resourceClaimTemplateName",
	"NodeSelectorTerm":             "matchExpressions matchFields",
}

// atMostOne lists the groups of fields that exclude each other.
var atMostOne = map[string][]string{
	"VolumeMount":                  {"subPath subPathExpr"},
	"PersistentVolumeClaimSpec":    {"dataSource dataSourceRef"},
	"ClusterTrustBundleProjection": {"name labelSelector"},
	"PodAffinityTerm":              {"matchLabelKeys mismatchLabelKeys"},
	"PodSpec":                      {"serviceAccountName serviceAccount"},
}

// need says that a field is valid only while another has one of some values.
type need struct {
	field, other string
	values       []any
}

var coreNeeds = map[string][]need{
	"SeccompProfile":  {{"localhostProfile", "type", words("Localhost")}},
	"AppArmorProfile": {{"localhostProfile", "type", words("Localhost")}},
	"Toleration": {
		{"tolerationSeconds", "effect", words("NoExecute")},
		{"value", "operator", values("Equal", nil)},
	},
	"TopologySpreadConstraint": {{"minDomains", "whenUnsatisfiable", words("DoNotSchedule")}},
	"VolumeMount": {
		{"recursiveReadOnly", "readOnly", values(true)},
		{"recursiveReadOnly", "mountPropagation", values(nil, "None")},
	},
	"Container":      {{"restartPolicyRules", "restartPolicy", words("Always OnFailure Never")}},
	"FCVolumeSource": {{"targetWWNs", "lun", values(0, 1, 2)}},
	"ISCSIVolumeSource": {
		{"chapAuthDiscovery", "secretRef", values(object{"name": "extra-secret-a"}, object{"name": "extra-secret-b"})},
		{"chapAuthSession", "secretRef", values(object{"name": "extra-secret-a"}, object{"name": "extra-secret-b"})},
	},
	"ServiceSpec": {
		{"nodePort", "type", words("NodePort LoadBalancer")},
		{"externalTrafficPolicy", "type", words("NodePort LoadBalancer")},
		{"loadBalancerIP", "type", words("LoadBalancer")},
		{"loadBalancerSourceRanges", "type", words("LoadBalancer")},
		{"allocateLoadBalancerNodePorts", "type", words("LoadBalancer")},
		{"sessionAffinityConfig", "sessionAffinity", words("ClientIP")},
	},
	// Admission refuses a Pod that disagrees with its PriorityClass or RuntimeClass.
	"PodSpec": {
		{"priority", "priorityClassName", words(lowPriorityClass)},
		{"preemptionPolicy", "priorityClassName", words(lowPriorityClass)},
		{"overhead", "runtimeClassName", words(overheadRuntimeClass)},
	},
}

// uniqueBy lists the fields in which a list's elements must differ, besides their identity.
var uniqueBy = map[string]string{
	"VolumeMount":              "mountPath",
	"VolumeDevice":             "name devicePath",
	"ContainerPort":            "containerPort hostPort",
	"ServicePort":              "port",
	"KeyToPath":                "path",
	"DownwardAPIVolumeFile":    "path",
	"TopologySpreadConstraint": "topologyKey",
	"ContainerResizePolicy":    "resourceName",
	"HostAlias":                "ip",
	"LocalObjectReference":     "name",
	"Toleration":               "key",
}

// coreDefaults are those that the server writes into a workload's Pod template.
var coreDefaults = map[string]any{
	"PodSpec.dnsPolicy":                               "ClusterFirst",
	"PodSpec.restartPolicy":                           "Always",
	"PodSpec.schedulerName":                           "default-scheduler",
	"PodSpec.terminationGracePeriodSeconds":           int64(30),
	"PodSpec.securityContext":                         object{},
	"Container.terminationMessagePath":                "/dev/termination-log",
	"Container.terminationMessagePolicy":              "File",
	"ContainerPort.protocol":                          "TCP",
	"ServicePort.protocol":                            "TCP",
	"Probe.timeoutSeconds":                            int64(1),
	"Probe.periodSeconds":                             int64(10),
	"Probe.successThreshold":                          int64(1),
	"Probe.failureThreshold":                          int64(3),
	"HTTPGetAction.path":                              "/",
	"HTTPGetAction.scheme":                            "HTTP",
	"ObjectFieldSelector.apiVersion":                  "v1",
	"FileKeySelector.optional":                        false,
	"HostPathVolumeSource.type":                       "",
	"SecretVolumeSource.defaultMode":                  int64(0o644),
	"ConfigMapVolumeSource.defaultMode":               int64(0o644),
	"DownwardAPIVolumeSource.defaultMode":             int64(0o644),
	"ProjectedVolumeSource.defaultMode":               int64(0o644),
	"ServiceAccountTokenProjection.expirationSeconds": int64(3600),
	"PersistentVolumeClaimSpec.volumeMode":            "Filesystem",
	"RBDVolumeSource.pool":                            "rbd",
	"RBDVolumeSource.user":                            "admin",
	"RBDVolumeSource.keyring":                         "/etc/ceph/keyring",
	"ISCSIVolumeSource.iscsiInterface":                "default",
	"AzureDiskVolumeSource.cachingMode":               "ReadWrite",
	"AzureDiskVolumeSource.fsType":                    "ext4",
	"AzureDiskVolumeSource.readOnly":                  false,
	"AzureDiskVolumeSource.kind":                      "Shared",
	"ScaleIOVolumeSource.storageMode":                 "ThinProvisioned",
	"ScaleIOVolumeSource.fsType":                      "xfs",
}

// coreDefault returns the default for field n of the object o, or nil.
func (n *node) coreDefault(o object) any {
	if n.key != "Container.imagePullPolicy" && n.key != "ImageVolumeSource.pullPolicy" {
		return clone(coreDefaults[n.key])
	}
	image := asString(o["image"]) + asString(o["reference"])
	switch {
	case image == "":
		return nil
	case floats(image):
		return "Always"
	}
	return "IfNotPresent"
}

// splitImage drops any digest.
func splitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	if i := strings.LastIndex(image, ":"); i > strings.LastIndex(image, "/") {
		return image[:i], image[i+1:]
	}
	return image, ""
}

// floats reports whether an image means :latest.
func floats(image string) bool {
	_, tag := splitImage(image)
	return tag == "latest" || tag == "" && !strings.Contains(image, "@")
}
