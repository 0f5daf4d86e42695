package rbg

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/settle/settle/operator/rbg/api/v1alpha1"
)

const (
	keyPrefix = "rolebasedgroup.workloads.x-k8s.io/"

	nameLabel     = keyPrefix + "name"
	roleLabel     = keyPrefix + "role"
	groupKeyLabel = keyPrefix + "group-unique-key"
	revisionLabel = keyPrefix + "controller-revision-hash"

	// sizeAnnotation holds the role's replica count as last carried out.
	sizeAnnotation = keyPrefix + "role-size"
	// surgeAnnotation holds "replicas+surge" while a roll has extra Pods.
	surgeAnnotation = keyPrefix + "surge"
	// storedAnnotation holds the template's digest if the server altered it.
	storedAnnotation = keyPrefix + "stored-template"

	maxLabel = validation.DNS1123LabelMaxLength
	// A StatefulSet labels its Pods with its name, a dash and ten more characters.
	maxWorkloadName = maxLabel - 11
)

func hash[T any](value T) string {
	data, err := json.Marshal(value)
	utilruntime.Must(err) // Only plain data is hashed.
	sum := fnv.New32a()
	_, _ = sum.Write(data)
	return fmt.Sprintf("%08x", sum.Sum32())
}

// fit makes a DNS label of at most limit characters, and keeps distinct names apart.
func fit(name string, limit int) string {
	if len(name) <= limit && !strings.Contains(name, ".") {
		return name
	}
	suffix := "-" + hash(name)
	return cut(strings.ReplaceAll(name, ".", "-"), limit-len(suffix)) + suffix
}

func cut(name string, limit int) string {
	return strings.TrimRight(name[:min(len(name), limit)], "-")
}

func (p *pass) workloadName(role *v1alpha1.Role) string {
	name := p.group.Name + "-" + role.Name
	if p.defects[longName] {
		return cut(name, maxLabel)
	}
	return fit(name, maxWorkloadName)
}

func (p *pass) serviceName(role *v1alpha1.Role) string {
	return fit("s-"+p.group.Name+"-"+role.Name, maxLabel)
}

func (p *pass) roleLabels(role *v1alpha1.Role) map[string]string {
	return map[string]string{
		nameLabel:     fit(p.group.Name, maxLabel),
		roleLabel:     role.Name,
		groupKeyLabel: fmt.Sprintf("%x", sha1.Sum([]byte(p.group.Namespace+"/"+p.group.Name))),
	}
}

func hashLabel(role *v1alpha1.Role) string {
	return keyPrefix + fit("role-revision-hash-"+role.Name, maxLabel)
}
