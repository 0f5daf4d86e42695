package generate

import (
	"encoding/base64"
	"regexp"
	"slices"

	"github.com/settle/settle/internal/base/fieldpath"
)

const (
	lowPriorityClass     = "extra-priority-low"
	lowPriority          = 100
	overheadRuntimeClass = "extra-runtime-b"
	runtimeOverhead      = "10m"
	blockClaim           = "extra-block-claim"
)

// supportNames are the objects that generated values may name. A case creates those that it uses.
var supportNames = map[string][]any{
	"Secret":         words("extra-secret-a extra-secret-b"),
	"PullSecret":     words("extra-registry-a extra-registry-b"),
	"ConfigMap":      words("extra-configmap-a extra-configmap-b"),
	"ServiceAccount": words("extra-account-a extra-account-b"),
	"Claim":          words("extra-claim-a extra-claim-b"),
	"BlockClaim":     words(blockClaim),
	"PriorityClass":  words(lowPriorityClass + " extra-priority-high"),
	"RuntimeClass":   words("extra-runtime-a " + overheadRuntimeClass),
	"StorageClass":   words("extra-storage-a extra-storage-b"),
}

// supportKeys are in every generated Secret and ConfigMap.
var supportKeys = words("username password token")

var referentsByName = []struct {
	name *regexp.Regexp
	kind string
}{
	{regexp.MustCompile(`(?i)pullSecrets?(Names?)?$`), "PullSecret"},
	{regexp.MustCompile(`(?i)secrets?(Key)?(Names?|Refs?|Selector)?$`), "Secret"},
	{regexp.MustCompile(`(?i)configMaps?(Key)?(Names?|Refs?|Selector)?$`), "ConfigMap"},
	{regexp.MustCompile(`(?i)serviceAccount(Name|Ref)?$`), "ServiceAccount"},
	{regexp.MustCompile(`(?i)^(claimName|existingClaim|pvcName)$`), "Claim"},
	{regexp.MustCompile(`(?i)priorityClass(Name)?$`), "PriorityClass"},
	{regexp.MustCompile(`(?i)runtimeClass(Name)?$`), "RuntimeClass"},
	{regexp.MustCompile(`(?i)storageClass(Name)?$`), "StorageClass"},
}

var mentionsConfigMap, mentionsSecret = regexp.MustCompile(`(?i)config ?map`), regexp.MustCompile(`(?i)secret`)

// referent returns the kind of supporting object that a string names, if any.
func (n *node) referent() string {
	name := n.name
	if name == "name" {
		name = n.parent.name
	}
	for _, r := range referentsByName {
		if r.name.MatchString(name) {
			return r.kind
		}
	}
	if n.name != "name" || n.parent.core != "" {
		return ""
	}
	keyed, about := n.parent.field("key") != nil, n.parent.schema.Description
	switch {
	case !keyed && len(n.parent.fields) > 1:
	case mentionsConfigMap.MatchString(about):
		return "ConfigMap"
	case mentionsSecret.MatchString(about) || keyed && len(n.parent.fields) <= 3:
		return "Secret"
	}
	return ""
}

// supportKind is empty for a name that is not one of the supportNames.
func supportKind(name string) string {
	for kind, names := range supportNames {
		if slices.Contains(names, any(name)) {
			return kind
		}
	}
	return ""
}

// supportFor returns the supporting objects that the given resources name.
func supportFor(resources []object) []object {
	var support []object
	made := map[[2]string]object{}
	for _, doc := range resources {
		visit(doc, nil, func(v any, at fieldpath.Path) {
			name := asString(v)
			kind := supportKind(name)
			if kind == "" {
				return
			}
			namespace := asString(dig(doc, "metadata", "namespace"))
			if kind == "PriorityClass" || kind == "RuntimeClass" || kind == "StorageClass" {
				namespace = ""
			}
			id := [2]string{name, namespace}
			if namespace == "default" {
				id[1] = ""
			}
			if made[id] == nil {
				made[id] = supportObject(kind, name, namespace)
				support = append(support, made[id])
			}
			if kind == "Secret" || kind == "ConfigMap" {
				for _, key := range slices.Concat(supportKeys, keysNamedBy(valueAt(doc, at[:len(at)-1]))) {
					asObject(made[id]["data"])[asString(key)] = supportData(kind, name)
				}
			}
		})
	}
	return support
}

// keysNamedBy returns the keys that a reference to a Secret or ConfigMap selects.
func keysNamedBy(reference any) []any {
	keys := valuesOf(append([]any{reference}, asList(dig(reference, "items"))...), "key")
	return slices.DeleteFunc(keys, func(key any) bool { return asString(key) == "" })
}

func supportData(kind, text string) string {
	if kind == "ConfigMap" {
		return text
	}
	return base64.StdEncoding.EncodeToString([]byte(text))
}

func supportObject(kind, name, namespace string) object {
	metadata := object{"name": name}
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	o := object{"apiVersion": "v1", "kind": kind, "metadata": metadata}
	switch kind {
	case "Secret", "ConfigMap":
		o["data"] = object{}
	case "PullSecret":
		o["kind"], o["type"] = "Secret", "kubernetes.io/dockerconfigjson"
		o["data"] = object{".dockerconfigjson": supportData(kind, `{"auths":{}}`)}
	case "Claim", "BlockClaim":
		spec := object{"accessModes": words("ReadWriteMany"), "resources": object{"requests": object{"storage": "1Gi"}}}
		if kind == "BlockClaim" {
			spec["volumeMode"] = "Block"
		}
		o["kind"], o["spec"] = "PersistentVolumeClaim", spec
	case "PriorityClass":
		o["apiVersion"], o["value"] = "scheduling.k8s.io/v1", int64(10*lowPriority)
		if name == lowPriorityClass {
			o["value"] = int64(lowPriority)
		}
	case "RuntimeClass":
		o["apiVersion"], o["handler"] = "node.k8s.io/v1", "runc"
		if name == overheadRuntimeClass {
			o["overhead"] = object{"podFixed": object{"cpu": runtimeOverhead}}
		}
	case "StorageClass":
		o["apiVersion"], o["provisioner"], o["allowVolumeExpansion"] = "storage.k8s.io/v1", "disk.example.com", true
	}
	return o
}
