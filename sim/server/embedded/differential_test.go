package embedded_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"

	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
)

var (
	requestCount = flag.Int("requests", 600, "how many requests each comparison with envtest sends")
	requestSeed  = flag.Int("requests.seed", 1, "the seed of the first sequence")
)

const sequenceLength = 60

func TestSameAnswersAsEnvtest(t *testing.T) {
	needSameRelease(t)
	sequences, sent, codes, changes := rapid.SliceOfN(steps, sequenceLength, sequenceLength), 0, map[int]int{}, 0
	for seed := *requestSeed; sent < *requestCount; seed++ {
		ours, theirs := newSide(t, embeddedServer), newSide(t, envtestServer)
		var history []string
		for _, step := range append(firstObjects(), sequences.Example(seed)...) {
			got, want := ours.take(step), theirs.take(step)
			history = append(history, fmt.Sprint(want.Code, " ", step))
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("-requests.seed=%d:\n%s\n(-envtest +embedded)\n%s", seed, strings.Join(history, "\n"), diff)
			}
			sent, changes = sent+1, changes+len(got.Changes)
			codes[got.Code]++
		}
	}
	t.Logf("%d requests, %d changes, by status code: %v", sent, changes, codes)
	for _, code := range []int{200, 201, 404, 409, 422} {
		if codes[code] == 0 {
			t.Errorf("no answer had the status %d", code)
		}
	}
}

// step is a request. Each side fills in the words in capitals from what it has seen.
type step struct{ method, uri, body string }

const (
	currentVersion = "CURRENT_VERSION"
	currentUID     = "CURRENT_UID"
	nextPage       = "NEXT_PAGE"
)

// subject is a kind, with contents that are valid, defaulted, pruned, immutable or invalid.
type subject struct {
	collection, head string
	contents         []string
	status           string
	// fields are field selectors, some of which the kind does not support.
	fields []string
}

const template = `selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:%d"}]}}`

var subjects = []subject{
	{core + "configmaps", "apiVersion: v1, kind: ConfigMap", []string{"data: {a: b}", "data: {c: d}", "data: {a: b}, immutable: true", `data: {"not a key": b}`, "unknown: 1"}, "{}", []string{"data.a=b"}},
	{core + "pods", "apiVersion: v1, kind: Pod", []string{
		`spec: {containers: [{name: app, image: "app:1"}]}`, `spec: {nodeName: a, containers: [{name: app, image: "app:2"}]}`,
		`spec: {nodeName: a, containers: [{name: app, image: app, resources: {limits: {cpu: 1000m}}}]}`, `spec: {containers: []}`,
	}, "{phase: Running}", []string{"spec.nodeName=a", "spec.nodeName=", "spec.hostNetwork=false", "status.phase!=Running"}},
	{core + "services", "apiVersion: v1, kind: Service", []string{
		"spec: {ports: [{port: 80}]}", "spec: {type: NodePort, ports: [{port: 80}]}", "spec: {clusterIP: None}",
		"spec: {clusterIP: 239.96.0.7, ports: [{port: 81}]}", "spec: {clusterIP: 192.0.2.1, ports: [{port: 81}]}", "spec: {type: NodePort, ports: [{port: 80, nodePort: 30007}]}",
	}, "{conditions: [{type: A, status: 'True', reason: A, message: a, lastTransitionTime: '2100-01-01T00:00:00Z'}]}", []string{"spec.type=NodePort", "spec.clusterIP!=None"}},
	{deployments, "apiVersion: apps/v1, kind: Deployment", []string{
		"spec: {" + fmt.Sprintf(template, 1) + "}", "spec: {replicas: 3, " + fmt.Sprintf(template, 2) + "}", "spec: {replicas: -1}",
	}, "{replicas: 2}", []string{"spec.replicas=3"}},
	{"/apis/batch/v1/namespaces/default/jobs", "apiVersion: batch/v1, kind: Job", []string{
		"spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}", "spec: {suspend: true}",
	}, "{active: 1}", []string{"status.successful=0"}},
	{widgets, "apiVersion: example.com/v1, kind: Widget", []string{"spec: {}", "spec: {replicas: 2, colour: red}", "spec: {replicas: 9}", "spec: {unknown: 1}", "spec: {colour: 1}"}, "{replicas: 2}", []string{"spec.colour=red", "spec.colour=", "spec.replicas=2"}},
}

// firstObjects creates one object of each kind, so that most later requests find one.
func firstObjects() (all []step) {
	for _, s := range subjects {
		all = append(all, step{"POST", s.collection, fmt.Sprintf("{%s, metadata: {name: a}, %s}", s.head, s.contents[0])})
	}
	return all
}

var steps = stepsAbout(subjects)

func stepsAbout(kinds []subject) *rapid.Generator[step] {
	return rapid.Custom(func(t *rapid.T) step { return drawStep(t, kinds) })
}

func drawStep(t *rapid.T, kinds []subject) step {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	s, name := rapid.SampledFrom(kinds).Draw(t, "kind"), pick("a", "b")
	uri, content := s.collection+"/"+name, pick(s.contents...)
	options := "?fieldManager=" + pick("one", "two") + pick("", "", "", "", "&fieldValidation=Strict", "&dryRun=All")
	metadata := pick("", "labels: {x: '1'},", "labels: {x: '2'},", "finalizers: [example.com/keep],", "finalizers: [],")
	guard := pick("", "", "resourceVersion: '"+currentVersion+"',", "resourceVersion: '1',")
	object := func(metadata, content string) string {
		return fmt.Sprintf("{%s, metadata: {%s name: %s}, %s}", s.head, metadata, name, content)
	}
	deletion := "{" + pick("", "propagationPolicy: Background,", "propagationPolicy: Foreground,", "propagationPolicy: Orphan,") +
		pick("", "gracePeriodSeconds: 0,", "gracePeriodSeconds: 20,") + pick("", "", "", "dryRun: [All],") +
		pick("", "", "preconditions: {uid: "+currentUID+"}", "preconditions: {uid: other}", "preconditions: {resourceVersion: '1'}") + "}"
	selector := pick("", "labelSelector=x", "labelSelector=x!%3D1", "fieldSelector=metadata.name%3Da", "fieldSelector=spec.nodeName%3Da")
	scale := fmt.Sprintf("{apiVersion: autoscaling/v1, kind: Scale, metadata: {%s name: %s}, spec: {replicas: %s}}", guard, name, pick("0", "4", "9"))
	choices := []step{
		{"POST", s.collection + options, object(metadata, content)},
		{applyPatch, uri + options + pick("", "&force=true"), object(metadata, content)},
		{"POST", s.collection + options, object(metadata, s.contents[0])},
		{"PUT", uri + options, object(metadata+guard, content)},
		{mergePatch, uri + options, object(metadata+guard, content)},
		{"DELETE", uri, deletion},
		{strategicPatch, uri + options, object(metadata, content)},
		{jsonPatch, uri + options, pick("[{op: add, path: /metadata/labels, value: {x: '3'}}]", "[{op: remove, path: /metadata/finalizers}]", "[{op: test, path: /metadata/labels/x, value: '1'}]")},
		{pick("PUT", mergePatch, applyPatch), uri + "/status" + options, object(guard, content+", status: "+s.status)},
		{pick("PUT", mergePatch), uri + "/scale" + options, scale},
		{"GET", uri + pick("", "/status", "/scale"), ""},
		{"GET", s.collection + "?" + selector + pick("", "&limit=1"), ""},
		{"GET", s.collection + "?limit=1&continue=" + nextPage, ""},
		{"DELETE", s.collection + "?labelSelector=x", deletion},
		{"POST", s.collection + "?dryRun=All", strings.Replace(object(metadata, content), "name: "+name, "generateName: generated-", 1)},
		{"POST", core + "pods/" + name + "/binding", strings.Replace(binding, "name: p", "name: "+name, 1)},
		{"POST", core + "pods/" + name + "/eviction", "{apiVersion: policy/v1, kind: Eviction, metadata: {name: " + name + "}}"},
	}
	return rapid.SampledFrom(choices).Draw(t, "request")
}

// outcome is all that a request shows, less identifiers and real times.
type outcome struct {
	Code     int
	Warnings []string
	Body     any
	Changes  []any
}

// side is one of the two servers.
type side struct {
	*session
	latest map[string]server.Change // by resource and name
	pages  map[string]string        // the last continue token of each collection
}

func newSide(t *testing.T, api server.Server) *side {
	s := &side{begin(t, api, server.Setup{}), map[string]server.Change{}, map[string]string{}}
	s.changes()
	return s
}

func (s *side) take(step step) outcome {
	path, _, _ := strings.Cut(step.uri, "?")
	_, inNamespace, _ := strings.Cut(path, "/default/")
	version, uid := "2", "none"
	for key, change := range s.latest {
		if strings.HasPrefix(inNamespace+"/", key+"/") {
			version, uid = change.Object.GetResourceVersion(), string(change.Object.GetUID())
		}
	}
	fill := strings.NewReplacer(currentVersion, version, currentUID, uid, nextPage, url.QueryEscape(s.pages[path]))
	s.now = s.now.Add(100 * time.Millisecond)
	response := s.send(step.method, fill.Replace(step.uri), fill.Replace(step.body))
	var list struct{ Metadata struct{ Continue string } }
	if json.Unmarshal(response.Body, &list) == nil && list.Metadata.Continue != "" {
		s.pages[path] = list.Metadata.Continue
	}
	// The stock server gives the causes of a refusal in map order.
	call.SortCauses(&response)
	result := outcome{Code: response.Code, Warnings: response.Header["Warning"], Body: normalize(response.Body)}
	for _, change := range s.changes() {
		key := change.Resource.Resource + "/" + change.Object.GetName()
		previous := s.latest[key]
		s.latest[key], previous.Type = change, watch.Modified
		// A write of times alone depends on whether a real second has passed.
		if shown := normalizeValue(change); !cmp.Equal(shown, normalizeValue(previous)) {
			result.Changes = append(result.Changes, shown)
		}
	}
	return result
}

var identifiers = regexp.MustCompile(strings.Join([]string{
	`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`, `(kube-api-access|generated)-[a-z0-9]{5}`, `239\.96\.[1-9]\d*\.\d+`,
	`ResourceVersion in (record|object meta):? \(?\d+`,
	// The same within an object that a message quotes.
	`managedFields\\+":\[.*?\}\],`, `(Timestamp|Time|resourceVersion)\\+":\\+"[^\\]*`, `nodePort\\+":\d+`,
}, "|"))

func normalizeValue(value any) any {
	data, _ := json.Marshal(value)
	return normalize(data)
}

func normalize(data []byte) any {
	var value any
	if json.Unmarshal(identifiers.ReplaceAll(data, []byte("ID")), &value) != nil {
		return string(data)
	}
	return withoutRealTimes(value)
}

func withoutRealTimes(value any) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			withoutRealTimes(item)
		}
	case map[string]any:
		if value["name"] == "kubernetes" {
			delete(value, "managedFields")
		}
		for _, key := range slices.Collect(maps.Keys(value)) {
			switch field := withoutRealTimes(value[key]); key {
			case "resourceVersion", "continue", "time", "lastTransitionTime":
				value[key] = "set"
			case "nodePort":
				value[key] = field == 30007.0
			case "targetPort":
				if value["name"] == "https" {
					value[key] = "the server's own"
				}
			case "managedFields":
				entries, _ := field.([]any)
				slices.SortFunc(entries, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
			}
		}
	}
	return value
}
