package podspec

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Digest returns a short hex hash of the template. It does not depend on
// whether defaults are spelled out, on how a quantity is written, or on nil
// against empty lists and maps.
func Digest(template corev1.PodTemplateSpec) string {
	canonical := template.DeepCopy()
	Default(&canonical.Spec)
	canonicalize(reflect.ValueOf(canonical))
	data, err := json.Marshal(canonical)
	utilruntime.Must(err) // API types always encode.
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// canonicalize walks by reflection so that fields added to Kubernetes are covered.
func canonicalize(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			canonicalize(v.Elem())
		}
	case reflect.Struct:
		if quantity, ok := v.Addr().Interface().(*resource.Quantity); ok {
			*quantity = decimal(*quantity)
			return
		}
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				canonicalize(field)
			}
		}
	case reflect.Slice:
		if v.Len() == 0 {
			v.SetZero()
		}
		for i := range v.Len() {
			canonicalize(v.Index(i))
		}
	case reflect.Map:
		if list, ok := v.Interface().(corev1.ResourceList); ok {
			for name, quantity := range list {
				list[name] = decimal(quantity)
			}
		}
	}
}

// decimal forgets the suffix that a quantity was written with: 1Ki becomes 1024.
func decimal(quantity resource.Quantity) resource.Quantity {
	return *resource.NewDecimalQuantity(*quantity.AsDec(), resource.DecimalExponent)
}
