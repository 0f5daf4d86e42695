package generate

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// signatures are the core types that are looked for anywhere in a schema, each
// with the fields that it must have. Other types are found below these.
var signatures = []struct {
	example any
	needs   string
}{
	{corev1.PodSpec{}, "containers volumes restartPolicy dnsPolicy"},
	{corev1.Container{}, "name image env"},
	{corev1.Container{}, "name image resources"},
	{corev1.Container{}, "name image command"},
	{corev1.Probe{}, "periodSeconds"},
	{corev1.Lifecycle{}, "preStop"},
	{corev1.PodSecurityContext{}, "fsGroup"},
	{corev1.SecurityContext{}, "runAsUser"},
	{corev1.SeccompProfile{}, "localhostProfile"},
	{corev1.ResourceRequirements{}, "limits requests"},
	{corev1.EnvVar{}, "name valueFrom"},
	{corev1.EnvVarSource{}, "fieldRef secretKeyRef"},
	{corev1.EnvFromSource{}, "configMapRef secretRef prefix"},
	{corev1.Volume{}, "name emptyDir"},
	{corev1.VolumeSource{}, "emptyDir hostPath"},
	{corev1.VolumeMount{}, "name mountPath"},
	{corev1.EmptyDirVolumeSource{}, "medium"},
	{corev1.HostPathVolumeSource{}, "path type"},
	{corev1.SecretVolumeSource{}, "secretName items"},
	{corev1.ConfigMapVolumeSource{}, "name items defaultMode"},
	{corev1.ProjectedVolumeSource{}, "sources defaultMode"},
	{corev1.EphemeralVolumeSource{}, "volumeClaimTemplate"},
	{corev1.PersistentVolumeClaimSpec{}, "accessModes resources"},
	{corev1.ImageVolumeSource{}, "reference pullPolicy"},
	{corev1.ContainerPort{}, "containerPort"},
	{corev1.ServicePort{}, "port targetPort"},
	{corev1.ServiceSpec{}, "type ports selector"},
	{corev1.Affinity{}, "nodeAffinity podAffinity"},
	{corev1.NodeAffinity{}, "requiredDuringSchedulingIgnoredDuringExecution"},
	{corev1.PodAffinity{}, "requiredDuringSchedulingIgnoredDuringExecution"},
	{corev1.Toleration{}, "key operator effect"},
	{corev1.TopologySpreadConstraint{}, "maxSkew"},
	{corev1.HostAlias{}, "ip hostnames"},
	{corev1.PodDNSConfig{}, "nameservers searches"},
	{metav1.LabelSelector{}, "matchLabels"},
}

// strays are the fields that keep their meaning in an object of the operator's own.
var strays = []struct {
	example any
	fields  string
}{
	{corev1.PodSpec{}, `containers initContainers ephemeralContainers volumes tolerations nodeSelector affinity
		imagePullSecrets priorityClassName runtimeClassName serviceAccountName schedulerName hostAliases dnsPolicy
		dnsConfig hostNetwork hostPID hostIPC shareProcessNamespace terminationGracePeriodSeconds enableServiceLinks
		automountServiceAccountToken topologySpreadConstraints schedulingGates readinessGates nodeName`},
	{corev1.Container{}, `image imagePullPolicy env envFrom resources volumeMounts livenessProbe readinessProbe
		startupProbe lifecycle command args workingDir`},
}

// recognise marks the core types at and below n.
func recognise(n *node) {
	if n.shape == objectShape && n.core == "" {
		if t := signatureOf(n); t != nil {
			n.adopt(t)
		} else {
			n.adoptStrays()
		}
	}
	for _, child := range n.children() {
		recognise(child)
	}
	switch {
	case n.core == "PodSpec" || n.core == "PodTemplateSpec":
		n.each(func(d *node) { d.inPod, d.inTemplate = d.key != "", d.key != "" || d == n })
	case n.keyed("PodSpec.containers") != nil && (n.keyed("PodSpec.volumes") != nil || n.keyed("PodSpec.tolerations") != nil):
		n.each(func(d *node) { d.inPod = d.key != "" })
	}
}

func signatureOf(n *node) reflect.Type {
	if spec := n.field("spec"); spec != nil && signatureOf(spec) == reflect.TypeFor[corev1.PodSpec]() {
		return reflect.TypeFor[corev1.PodTemplateSpec]()
	}
	for _, s := range signatures {
		t := reflect.TypeOf(s.example)
		lacks := func(name string) bool {
			return n.field(name) == nil || !n.field(name).fits(jsonFields(t)[name].Type)
		}
		// Two common words are too little to go by.
		misnamed := t.Name() == "HostPathVolumeSource" && n.name != "hostPath"
		if !misnamed && !slices.ContainsFunc(strings.Fields(s.needs), lacks) && n.fits(t) {
			return t
		}
	}
	return nil
}

// fits reports whether n has t's shape. A look-alike may lack any field, and add one to every two.
func (n *node) fits(t reflect.Type) bool {
	t = pointee(t)
	switch {
	case jsonType(t) == "":
		return n.shape == scalarShape
	case t.Kind() == reflect.Slice:
		return n.shape == listShape && n.elem.fits(t.Elem())
	case t.Kind() == reflect.Map:
		return n.shape == mapShape && n.elem.fits(t.Elem())
	case t.Kind() != reflect.Struct:
		return n.schema.Type == jsonType(t)
	}
	known := 0
	for _, f := range n.fields {
		if field, ok := jsonFields(t)[f.name]; ok && f.fits(field.Type) {
			known++
		}
	}
	return n.shape == objectShape && 3*known >= 2*len(n.fields)
}

// adopt marks n, which fits t, as being of that type.
func (n *node) adopt(t reflect.Type) {
	t = pointee(t)
	switch {
	case n.elem != nil:
		n.elem.key = n.key
		n.elem.adopt(t.Elem())
	case t.Name() == "Quantity":
		n.quantity = true
	case n.shape == objectShape:
		n.core = t.Name()
		for _, f := range n.fields {
			f.adoptField(t, f.name)
		}
	}
}

func (n *node) adoptField(owner reflect.Type, name string) {
	field, ok := jsonFields(owner)[name]
	if !ok {
		return
	}
	// Inside a core type, the name is nearly proof: another release may have had other fields.
	known := func(f *node) bool { return jsonFields(pointee(field.Type))[f.name].Type != nil }
	sameType := n.parent.core != "" && pointee(field.Type).Kind() == reflect.Struct && slices.ContainsFunc(n.fields, known)
	if !sameType && !n.fits(field.Type) {
		return
	}
	n.key = owner.Name() + "." + name
	n.pointer = field.Type.Kind() == reflect.Pointer
	n.rarity = coreRarity[n.key]
	if n.parent.core != "" {
		mandatory := !strings.Contains(field.Tag.Get("json"), ",omit") && !coreOptional[n.key]
		n.required = n.required || mandatory || coreRequired[n.key]
	}
	n.adopt(field.Type)
}

func (n *node) adoptStrays() {
	if n.looksLikeService() {
		n.adopt(reflect.TypeFor[corev1.ServiceSpec]())
		return
	}
	for _, stray := range strays {
		for name := range strings.FieldsSeq(stray.fields) {
			if f := n.field(name); f != nil {
				f.adoptField(reflect.TypeOf(stray.example), name)
			}
		}
	}
	for _, f := range n.fields {
		switch t := signatureOf(f); {
		case f.key != "":
		case t == reflect.TypeFor[corev1.PodSecurityContext]():
			f.adoptField(reflect.TypeFor[corev1.PodSpec](), "securityContext")
		case t == reflect.TypeFor[corev1.SecurityContext]():
			f.adoptField(reflect.TypeFor[corev1.Container](), "securityContext")
		case f.elem != nil && signatureOf(f.elem) == reflect.TypeFor[corev1.Volume]() && n.field("volumes") == nil:
			f.adoptField(reflect.TypeFor[corev1.PodSpec](), "volumes")
		case f.elem != nil && signatureOf(f.elem) == reflect.TypeFor[corev1.ContainerPort]():
			f.adoptField(reflect.TypeFor[corev1.Container](), "ports")
		}
	}
}

func (n *node) looksLikeService() bool {
	has := func(name string) bool { return n.field(name) != nil }
	return has("type") && (strings.HasSuffix(strings.ToLower(n.name), "service") ||
		slices.ContainsFunc([]string{"nodePort", "loadBalancerIP", "loadBalancerSourceRanges", "externalTrafficPolicy"}, has))
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// jsonType is empty for the types that have their own encoding.
func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float64:
		return "number"
	case reflect.Slice:
		return "array"
	case reflect.Map, reflect.Struct:
		if slices.Contains([]string{"Quantity", "IntOrString", "Time"}, t.Name()) {
			return ""
		}
		return "object"
	}
	return "integer"
}

var jsonFieldCache sync.Map

func jsonFields(t reflect.Type) map[string]reflect.StructField {
	if cached, ok := jsonFieldCache.Load(t); ok {
		return cached.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			fields[name] = f
		} else if f.Anonymous {
			maps.Copy(fields, jsonFields(f.Type))
		}
	}
	jsonFieldCache.Store(t, fields)
	return fields
}
