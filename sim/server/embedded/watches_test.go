package embedded_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle/settle/sim"
	"github.com/settle/settle/sim/server/embedded"
)

// The simulator serves watches itself. Here one program writes and watches twice:
// as the operator of a run on embedded, and on envtest just as controller-runtime starts it.
func TestSameEventsAsEnvtest(t *testing.T) {
	needSameRelease(t)
	stock := startStock(t)
	t.Run("as stored", func(t *testing.T) { compareEvents(t, stock, scriptsAbout(subjects, firstObjects()), refused) })
	t.Run("defaulted and converted", func(t *testing.T) { compareEvents(t, stock, scriptsAbout(versioned, firstVersioned)) })
}

const (
	gadgetsV1 = "/apis/example.com/v1/namespaces/default/gadgets"
	gadgetsV2 = "/apis/example.com/v2/namespaces/default/gadgets"
	anEvent   = "involvedObject: {kind: Pod, namespace: " + ownNamespace + ", name: a}, reason: "
	// ownNamespace stands for that of the script.
	ownNamespace = "OWN_NAMESPACE"
)

// versioned are kinds that a GET shows otherwise than they are stored.
var versioned = []subject{
	{gadgetsV1, "apiVersion: example.com/v1, kind: Gadget", []string{"spec: {}", "spec: {colour: red, size: 2}"}, "{}", []string{"spec.colour=grey"}},
	{gadgetsV2, "apiVersion: example.com/v2, kind: Gadget", []string{"spec: {}", "spec: {size: 2}"}, "{phase: Done}", []string{"spec.size=2", "spec.size!=2"}},
	{core + "persistentvolumeclaims", "apiVersion: v1, kind: PersistentVolumeClaim", []string{"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"}, "{}", []string{"metadata.name=b"}},
	{"/apis/autoscaling/v1/namespaces/default/horizontalpodautoscalers", "apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler", []string{
		"spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}",
	}, "{currentReplicas: 1, desiredReplicas: 1}", []string{"metadata.name=b"}},
	{core + "events", "apiVersion: v1, kind: Event", []string{anEvent + "One", anEvent + "Two"}, "{}", []string{"reason=One", "involvedObject.name=a"}},
	{"/apis/events.k8s.io/v1/namespaces/default/events", "apiVersion: events.k8s.io/v1, kind: Event", []string{"note: incomplete"}, "{}", []string{"reason=Two", "regarding.name=a"}},
}

var firstVersioned = []step{
	{"POST", gadgetsV1, "{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}, spec: {}}"},
	{"POST", gadgetsV2, "{apiVersion: example.com/v2, kind: Gadget, metadata: {name: b}, spec: {}}"},
	{"PUT", core + "events/a", "{apiVersion: v1, kind: Event, metadata: {name: a}, " + anEvent + "One}"},
}

func watchedEnvironment() *envtest.Environment {
	return &envtest.Environment{CRDDirectoryPaths: []string{"testdata/widgets.yaml", "testdata/gadgets.yaml"}}
}

var watchedServer = embedded.New(watchedEnvironment())

// namespaces counts those that scripts have used.
var namespaces int

func compareEvents(t *testing.T, stock *rest.Config, scripts *rapid.Generator[script], alsoSeen ...string) {
	watches, events := 0, map[string]int{}
	for seed := *requestSeed; (seed-*requestSeed)*sequenceLength < *requestCount; seed++ {
		script := scripts.Example(seed)
		namespaces++
		script.namespace = fmt.Sprint("sequence-", namespaces)
		got := simulated(t, script)
		want, err := script.run(t.Context(), stock, func(sofar func() [][]event) {
			// An event that the simulator lacks has a moment more in which to show.
			for limit := time.Now().Add(10 * time.Second); total(sofar()) < total(got) && time.Now().Before(limit); {
				time.Sleep(10 * time.Millisecond)
			}
			time.Sleep(100 * time.Millisecond)
		})
		if err != nil {
			t.Fatal(err)
		}
		for i, w := range script.watches {
			if diff := gocmp.Diff(want[i], got[i]); diff != "" {
				t.Fatalf("-requests.seed=%d: the watch %+v (-envtest +simulated)\n%s", seed, w, diff)
			}
			for _, e := range got[i] {
				events[e.Type]++
			}
		}
		watches += len(script.watches)
	}
	t.Logf("%d watches, with these events: %v", watches, events)
	for _, kind := range append(alsoSeen, "ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR", timedOut) {
		if events[kind] == 0 {
			t.Errorf("no event was %s", kind)
		}
	}
}

// script is a sequence of requests, with watches opened among them.
type script struct {
	namespace string
	steps     []step
	watches   []watchSpec
}

type watchSpec struct {
	collection, selector, accept string
	// before is the step before which it opens.
	before int
	// from is its resourceVersion and other options. earlierVersion stands for that before the step since.
	from  string
	since int
}

const (
	earlierVersion = "EARLIER_VERSION"
	brief          = "timeoutSeconds=1"
)

func scriptsAbout(kinds []subject, first []step) *rapid.Generator[script] {
	return rapid.Custom(func(t *rapid.T) script { return drawScript(t, kinds, first) })
}

func drawScript(t *rapid.T, kinds []subject, first []step) script {
	// Whether a repeated apply is stored depends on the real clock, and nobody fills in the words in capitals.
	plain := stepsAbout(kinds).Filter(func(s step) bool {
		if strings.Contains(s.uri, "/events") && s.method != http.MethodPut && s.method != http.MethodDelete {
			return false // the simulator names a new Event itself, and takes no patch of one
		}
		return s.method != applyPatch && s.method != http.MethodGet && !strings.Contains(s.body, "CURRENT_")
	})
	s := script{steps: slices.Concat(first, rapid.SliceOfN(plain, sequenceLength, sequenceLength).Draw(t, "steps"))}
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	for _, kind := range slices.Repeat(kinds, 6) {
		w := watchSpec{collection: kind.collection, before: rapid.IntRange(0, len(s.steps)-1).Draw(t, "before")}
		w.since = rapid.IntRange(0, w.before).Draw(t, "since")
		w.selector = pick("labelSelector=x", "", "labelSelector=x!%3D1", "labelSelector=x%3D2", "fieldSelector=metadata.name%3Da", "fieldSelector="+url.QueryEscape(pick(kind.fields...)))
		w.accept = pick("application/json", "application/json", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1")
		w.from = pick("resourceVersion="+earlierVersion, "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true", "", "resourceVersion="+earlierVersion)
		s.watches = append(s.watches, w)
	}
	// Of a new server's caches, only that of a custom resource starts late enough for a watch to have expired.
	s.watches = append(s.watches, watchSpec{collection: widgets, accept: "application/json", from: "resourceVersion=1"})
	s.watches = append(s.watches, watchSpec{collection: core + "secrets", accept: "application/json", from: brief})
	return s
}

// event is what a watch shows, less identifiers and times.
type event struct {
	Type string
	// Step is the one that stored the object's resourceVersion.
	Step   int
	Object any
}

var anyTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`)

// refused is the type of the only event of a watch that did not start.
const refused = "refused"

// timedOut is the type of the event that stands for the clean end of a brief watch.
const timedOut = "timed out"

func total(events [][]event) int { return len(slices.Concat(events...)) }

// run returns the events of each watch. It calls wait for them to arrive.
func (s script) run(ctx context.Context, config *rest.Config, wait func(sofar func() [][]event)) ([][]event, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &watchingClient{ctx: ctx, http: httpClient, host: strings.TrimSuffix(config.Host, "/"), namespace: s.namespace, received: make([][]metav1.WatchEvent, len(s.watches))}
	c.send(step{"POST", "/api/v1/namespaces", "{metadata: {name: " + s.namespace + "}}"})
	c.send(step{"POST", core + "serviceaccounts", "{metadata: {name: default}}"})
	for _, custom := range []string{widgets, gadgetsV1, gadgetsV2} {
		c.send(step{"GET", custom, ""}) // starts that cache
	}
	for i, next := range s.steps {
		c.noteRevision()
		for number, w := range s.watches {
			if w.before == i {
				c.watch(number, w)
			}
		}
		c.send(next)
	}
	c.noteRevision()
	wait(c.events)
	events := c.events()
	// These may hold an address and a port that the next sequence asks for too.
	for _, name := range []string{"a", "b"} {
		c.send(step{mergePatch, core + "services/" + name, "{metadata: {finalizers: null}}"})
		c.send(step{"DELETE", core + "services/" + name, "{propagationPolicy: Background}"})
	}
	return events, c.err
}

type watchingClient struct {
	ctx             context.Context
	http            *http.Client
	host, namespace string
	// revisions has the server's revision before each step, and after the last.
	revisions []int
	err       error

	mu       sync.Mutex
	received [][]metav1.WatchEvent
}

// open returns an empty answer after an error.
func (c *watchingClient) open(s step, accept string) (code int, body io.ReadCloser) {
	req := (&session{}).request(s.method, strings.Replace(s.uri, "/default/", "/"+c.namespace+"/", 1), toJSON(strings.ReplaceAll(s.body, ownNamespace, c.namespace)))
	req.Header.Set("Accept", accept)
	r, err := http.NewRequestWithContext(c.ctx, req.Method, c.host+req.URI, bytes.NewReader(req.Body))
	if err == nil {
		r.Header = req.Header
		var response *http.Response
		if response, err = c.http.Do(r); err == nil { //nolint:bodyclose // the caller closes it
			return response.StatusCode, response.Body
		}
	}
	c.err = errors.Join(c.err, err)
	return 0, http.NoBody
}

func (c *watchingClient) send(s step) []byte {
	_, body := c.open(s, "application/json")
	data, err := io.ReadAll(body)
	c.err = errors.Join(c.err, err, body.Close())
	return data
}

// noteRevision lists Events, for which a server has no cache to wait for.
func (c *watchingClient) noteRevision() {
	var list metav1.List
	c.err = errors.Join(c.err, json.Unmarshal(c.send(step{"GET", core + "events?limit=1", ""}), &list))
	revision, err := strconv.Atoi(list.ResourceVersion)
	c.revisions, c.err = append(c.revisions, revision), errors.Join(c.err, err)
}

func (c *watchingClient) watch(number int, w watchSpec) {
	from := strings.Replace(w.from, earlierVersion, strconv.Itoa(c.revisions[w.since]), 1)
	code, body := c.open(step{"GET", w.collection + "?watch=true&" + w.selector + "&" + from, ""}, w.accept)
	go func() {
		defer func() { _ = body.Close() }()
		for stream := json.NewDecoder(body); ; {
			e := metav1.WatchEvent{Type: refused}
			var into any = &e
			if code != http.StatusOK {
				into = &e.Object
			}
			err := stream.Decode(into)
			if errors.Is(err, io.EOF) && w.from == brief {
				e = metav1.WatchEvent{Type: timedOut, Object: runtime.RawExtension{Raw: []byte("{}")}}
			} else if err != nil {
				return
			}
			c.mu.Lock()
			c.received[number] = append(c.received[number], e)
			c.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
}

func (c *watchingClient) events() (all [][]event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, received := range c.received {
		var events []event
		for _, e := range received {
			var object metav1.PartialObjectMetadata
			c.err = errors.Join(c.err, json.Unmarshal(e.Object.Raw, &object))
			revision, _ := strconv.Atoi(object.ResourceVersion) // a Status has none
			shown := event{Type: e.Type, Object: normalize(anyTime.ReplaceAll(e.Object.Raw, []byte("TIME")))}
			shown.Step, _ = slices.BinarySearch(c.revisions, revision)
			switch e.Type {
			case "BOOKMARK":
				if object.Annotations[metav1.InitialEventsAnnotationKey] == "" {
					continue // a server may send these or not
				}
				shown.Step, shown.Object = 0, object.TypeMeta // a cache may be at any revision since its last event
			case "ERROR":
				delete(shown.Object.(map[string]any), "message")
			}
			events = append(events, shown)
		}
		all = append(all, events)
	}
	return all
}

func simulated(t *testing.T, s script) (events [][]event) {
	err := errors.New("the script did not finish")
	run := sim.Test(t, sim.Config{Server: watchedServer, Operator: sim.Operator{Setup: func(mgr manager.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			events, err = s.run(ctx, mgr.GetConfig(), func(func() [][]event) { time.Sleep(time.Minute) })
			return nil
		}))
	}}})
	defer run.Close()
	if err := cmp.Or(run.Settle(), err); err != nil {
		t.Fatal(err)
	}
	return events
}

// startStock starts envtest with its watch cache, and the flags that decide what is stored.
func startStock(t *testing.T) *rest.Config {
	env := watchedEnvironment()
	env.BinaryAssetsDirectory = cmp.Or(os.Getenv("KUBEBUILDER_ASSETS"), "../../../bin/envtest")
	env.ControlPlaneStartTimeout, env.ControlPlaneStopTimeout = 2*time.Minute, 2*time.Minute
	env.ControlPlane.GetAPIServer().Configure().Disable("disable-admission-plugins").Set("service-cluster-ip-range", "239.96.0.0/16")
	config, err := env.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := env.Stop(); err != nil {
			t.Error(err)
		}
	})
	return config
}
