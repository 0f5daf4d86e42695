package generate

import (
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/settle/settle/internal/base/fieldpath"
)

var long = flag.Bool("long", false, "draw thousands of cases, and hold the generator to its coverage targets")

func scaled(short, full int) int {
	if *long {
		return full
	}
	return short
}

const (
	templateSchema = `{type: object, required: [template], properties: {
      replicas: {type: integer, default: 1}, template: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`
	templateSpec = `{replicas: 2, template: {spec: {containers: [
      {name: app, image: "app:1.0", ports: [{name: http, containerPort: 80}]}]}}}`
)

// stored returns a template as the API server would keep it.
func stored(template any) (*corev1.PodTemplateSpec, error) {
	var holder corev1.PodTemplate
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(asObject(template), &holder.Template)
	if err != nil {
		return nil, err
	}
	coreconversion.SetObjectDefaults_PodTemplate(&holder)
	var internal core.PodTemplateSpec
	if err := coreconversion.Convert_v1_PodTemplateSpec_To_core_PodTemplateSpec(holder.Template.DeepCopy(), &internal, nil); err != nil {
		return nil, err
	}
	kept := internal.DeepCopy()
	if podutil.DropDisabledTemplateFields(kept, nil); !equality.Semantic.DeepEqual(kept, &internal) {
		return nil, fmt.Errorf("it has a field that is switched off")
	}
	options := podutil.GetValidationOptionsFromPodTemplate(&internal, nil)
	errs := appsvalidation.ValidatePodTemplateSpecForReplicaSet(&internal, labels.Everything(), 1, field.NewPath("template"), options)

	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", Namespace: "default"}, Spec: *holder.Template.Spec.DeepCopy()}
	if pod.Spec.ServiceAccountName == "" {
		pod.Spec.ServiceAccountName = "default" // as admission does
	}
	coreconversion.SetObjectDefaults_Pod(&pod)
	var internalPod core.Pod
	if err := coreconversion.Convert_v1_Pod_To_core_Pod(&pod, &internalPod, nil); err != nil {
		return nil, err
	}
	options.ResourceIsPod = true
	errs = append(errs, corevalidation.ValidatePodCreate(&internalPod, options)...)
	return &holder.Template, errs.ToAggregate()
}

// templatesIn returns the Pod templates in a resource by path, and makes one from each look-alike.
func templatesIn(k *kind, doc object) map[string]any {
	templates := map[string]any{}
	k.root.walk(k.defaulted(doc), nil, func(n *node, v any, at fieldpath.Path) {
		if n.core == "PodTemplateSpec" {
			templates[at.String()] = v
		}
		if n.core != "" || n.shape != objectShape {
			return
		}
		container := object{"name": "main", "image": "main:1"}
		spec := object{"containers": []any{container}}
		for _, f := range n.fields {
			if value := dig(v, f.name); value == nil || f.key == "" || f.core == "" && f.name == "image" {
				continue
			} else if name, ok := strings.CutPrefix(f.key, "PodSpec."); ok {
				spec[name] = value
			} else if name, ok := strings.CutPrefix(f.key, "Container."); ok {
				container[name] = value
			}
		}
		if !equal(spec, object{"containers": []any{object{"name": "main", "image": "main:1"}}}) {
			templates[at.String()] = object{"spec": spec}
		}
	})
	return templates
}

// checkPods holds every state and every claimed effect against Kubernetes' own defaulting and validation.
func checkPods(t *testing.T, g *Generator, cases []Case) (checked int) {
	t.Helper()
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	failures := 0
	for i, c := range cases {
		failed := false
		fail := func(format string, args ...any) {
			if !failed && failures < 20 {
				t.Errorf(format, args...)
				failures++
			}
			failed = true
		}
		for _, tr := range transitions(c) {
			var texts [2]map[string]string
			for side, doc := range []object{tr.old, tr.now} {
				texts[side] = map[string]string{}
				for at, template := range templatesIn(g.kinds[0], doc) {
					checked++
					kept, err := stored(template)
					if err != nil {
						fail("case %d: %s is invalid: %v", i, at, err)
						continue
					}
					texts[side][at] = jsonText(kept)
					for _, missing := range unresolved(kept, c.Objects) {
						fail("case %d: nothing creates %s", i, missing)
					}
				}
			}
			same := equal(texts[0], texts[1])
			if (tr.Effect == Neutral || tr.Effect == Scale) && !same || tr.Effect == Effective && same {
				fail("case %d: %s %v is called %v, but the stored templates' equality is %v", i, tr.Op, tr.Paths, tr.Effect, same)
			}
		}
	}
	return checked
}

// unresolved lists the objects and keys that a template names and the case lacks.
func unresolved(template *corev1.PodTemplateSpec, objects []*unstructured.Unstructured) (missing []string) {
	needs := func(kind, name, key string) {
		if name != "" && !slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == kind && o.GetName() == name && (key == "" || dig(o.Object, "data", key) != nil)
		}) {
			missing = append(missing, kind+" "+name+" "+key)
		}
	}
	var pod core.Pod
	_ = coreconversion.Convert_v1_PodSpec_To_core_PodSpec(&template.Spec, &pod.Spec, nil) // stored has converted it once
	podutil.VisitPodSecretNames(&pod, func(name string) bool { needs("Secret", name, ""); return true }, podutil.AllContainers)
	podutil.VisitPodConfigmapNames(&pod, func(name string) bool { needs("ConfigMap", name, ""); return true }, podutil.AllContainers)
	needs("ServiceAccount", pod.Spec.ServiceAccountName, "")
	needs("PriorityClass", pod.Spec.PriorityClassName, "")
	if name := pod.Spec.RuntimeClassName; name != nil {
		needs("RuntimeClass", *name, "")
	}
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			needs("PersistentVolumeClaim", v.PersistentVolumeClaim.ClaimName, "")
		}
		if v.Secret != nil {
			for _, item := range v.Secret.Items {
				needs("Secret", v.Secret.SecretName, item.Key)
			}
		}
	}
	for _, c := range pod.Spec.Containers {
		for _, env := range c.Env {
			if from := env.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
				needs("ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Key)
			}
		}
	}
	return missing
}

func TestTemplatesPassKubernetesValidation(t *testing.T) {
	g := mustNew(t, widgets(t, templateSchema, templateSpec))
	cases := campaign(g, scaled(1, 8)*len(g.sweep))
	if checked := checkPods(t, g, cases); checked < 2*len(cases) {
		t.Errorf("only %d templates were found in %d cases", checked, len(cases))
	}
}

func TestLookAlikesPassKubernetesValidation(t *testing.T) {
	pod := schemaOf(reflect.TypeFor[corev1.PodSpec]())
	only := func(s structural.Structural, fields string) structural.Structural {
		kept := setOf(fields)
		maps.DeleteFunc(s.Properties, func(name string, _ structural.Structural) bool { return !kept[name] })
		return s
	}
	only(*pod.Properties["containers"].Items, "name image imagePullPolicy env volumeMounts readinessProbe")
	server := only(pod, "containers volumes tolerations priorityClassName securityContext")
	// An older release had this field.
	server.Properties["volumes"].Items.Properties["ephemeral"].Properties["readOnly"] = schemaOf(reflect.TypeFor[bool]())
	for _, own := range strings.Fields("verbose offline audited cached") {
		server.Properties[own] = schemaOf(reflect.TypeFor[bool]())
	}
	schema := objectSchema(map[string]structural.Structural{"server": server})
	g := mustNew(t, widgets(t, jsonText(schema.ToKubeOpenAPI()), `{server: {containers: [{name: app, image: "app:1"}]}}`))
	cases := campaign(g, len(g.sweep))
	if checked := checkPods(t, g, cases); checked < 2*len(cases) {
		t.Errorf("only %d Pods were found in %d cases", checked, len(cases))
	}
	effective := false
	for _, tr := range allTransitions(cases) {
		effective = effective || tr.Effect == Effective && !equal(get(tr.old, "spec.server.tolerations"), get(tr.now, "spec.server.tolerations"))
		if tr.Effect == Neutral && tr.Op != "respell" && tr.Op != "revert" {
			t.Errorf("%s %v is called neutral, yet the operator may have defaults of its own", tr.Op, tr.Paths)
		}
	}
	if !effective {
		t.Error("no edit to the tolerations is called effective")
	}
}

func TestServicesPassKubernetesValidation(t *testing.T) {
	schema := schemaOf(reflect.TypeFor[corev1.ServiceSpec]())
	g := mustNew(t, widgets(t, jsonText(schema.ToKubeOpenAPI()), "{ports: [{port: 80}]}"))
	types := map[corev1.ServiceType]bool{}
	for _, tr := range allTransitions(campaign(g, scaled(200, 2000))) {
		service := corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "s", Namespace: "default"}}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(asObject(tr.now["spec"]), &service.Spec); err != nil {
			t.Fatal(err)
		}
		coreconversion.SetObjectDefaults_Service(&service)
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer && service.Spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
			service.Spec.HealthCheckNodePort = 32000 // as the server allocates one
		}
		var internal core.Service
		if err := coreconversion.Convert_v1_Service_To_core_Service(&service, &internal, nil); err != nil {
			t.Fatal(err)
		}
		if errs := corevalidation.ValidateServiceCreate(&internal); len(errs) > 0 {
			t.Fatalf("%s: %v", jsonText(tr.now["spec"]), errs)
		}
		types[service.Spec.Type] = true
	}
	if len(types) != 3 {
		t.Errorf("types: %v", types)
	}
}

func TestCoreDefaultsNameRealFields(t *testing.T) {
	keys := map[string]bool{"ServicePort.protocol": true}
	mustNew(t, widgets(t, templateSchema, templateSpec)).kinds[0].root.each(func(n *node) { keys[n.key] = true })
	for key := range coreDefaults {
		if !keys[key] {
			t.Errorf("a Pod template has no %s", key)
		}
	}
}
