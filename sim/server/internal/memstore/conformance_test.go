package memstore_test

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"go.etcd.io/etcd/client/v3/kubernetes"
	"k8s.io/apimachinery/pkg/api/apitesting"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/apis/example"
	examplev1 "k8s.io/apiserver/pkg/apis/example/v1"
	"k8s.io/apiserver/pkg/features"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/etcd3"
	suite "k8s.io/apiserver/pkg/storage/testing"
	"k8s.io/apiserver/pkg/storage/value"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	featuretesting "k8s.io/component-base/featuregate/testing"
	"k8s.io/klog/v2"

	"github.com/settle/settle/sim/server/internal/memstore"
)

// notApplicable has the rest of the suite in k8s.io/apiserver/pkg/storage/testing.
var notApplicable = map[string]string{
	"CreateWithTTL":           "keys never expire, or real time would disturb a run",
	"GuaranteedUpdateWithTTL": "keys never expire, or real time would disturb a run",
	"OptionalWatchBookmarksWithCorrectResourceVersion": "it tests the watch cache, which is off; etcd does not run it either",
}

func TestStorageSuite(t *testing.T) {
	klog.SetLogger(logr.Discard())
	for name, reason := range notApplicable {
		t.Run(name, func(t *testing.T) { t.Skip(reason) })
	}
	run := func(name string, test func(context.Context, *testing.T, *fixture)) {
		t.Run(name, func(t *testing.T) { test(t.Context(), t, newFixture(t)) })
	}
	for name, test := range map[string]func(context.Context, *testing.T, storage.Interface){
		"CreateWithKeyExist":                        suite.RunTestCreateWithKeyExist,
		"Get":                                       suite.RunTestGet,
		"UnconditionalDelete":                       suite.RunTestUnconditionalDelete,
		"ConditionalDelete":                         suite.RunTestConditionalDelete,
		"DeleteWithSuggestion":                      suite.RunTestDeleteWithSuggestion,
		"DeleteWithSuggestionAndConflict":           suite.RunTestDeleteWithSuggestionAndConflict,
		"DeleteWithConflict":                        suite.RunTestDeleteWithConflict,
		"DeleteWithSuggestionOfDeletedObject":       suite.RunTestDeleteWithSuggestionOfDeletedObject,
		"ValidateDeletionWithSuggestion":            suite.RunTestValidateDeletionWithSuggestion,
		"ValidateDeletionWithOnlySuggestionValid":   suite.RunTestValidateDeletionWithOnlySuggestionValid,
		"PreconditionalDeleteWithSuggestion":        suite.RunTestPreconditionalDeleteWithSuggestion,
		"PreconditionalDeleteWithOnlySuggestion":    suite.RunTestPreconditionalDeleteWithOnlySuggestionPass,
		"GetListRecursivePrefix":                    suite.RunTestGetListRecursivePrefix,
		"GuaranteedUpdateWithConflict":              suite.RunTestGuaranteedUpdateWithConflict,
		"GuaranteedUpdateWithSuggestionAndConflict": suite.RunTestGuaranteedUpdateWithSuggestionAndConflict,
		"ListPaging":                                suite.RunTestListPaging,
		"NamespaceScopedList":                       suite.RunTestNamespaceScopedList,
		"KeySchema":                                 suite.RunTestKeySchema,
		"Watch":                                     suite.RunTestWatch,
		"DeleteTriggerWatch":                        suite.RunTestDeleteTriggerWatch,
		"WatchFromNonZero":                          suite.RunTestWatchFromNonZero,
		"DelayedWatchDelivery":                      suite.RunTestDelayedWatchDelivery,
		"WatchContextCancel":                        suite.RunTestWatchContextCancel,
		"WatcherTimeout":                            suite.RunTestWatcherTimeout,
		"WatchDeleteEventObjectHaveLatestRV":        suite.RunTestWatchDeleteEventObjectHaveLatestRV,
		"WatchInitializationSignal":                 suite.RunTestWatchInitializationSignal,
		"ClusterScopedWatch":                        suite.RunTestClusterScopedWatch,
		"NamespaceScopedWatch":                      suite.RunTestNamespaceScopedWatch,
		"SendInitialEventsBackwardCompatibility":    suite.RunSendInitialEventsBackwardCompatibility,
		"WatchSemantics":                            suite.RunWatchSemantics,
		"WatchSemanticInitialEventsExtended":        suite.RunWatchSemanticInitialEventsExtended,
		"WatchListMatchSingle":                      suite.RunWatchListMatchSingle,
	} {
		run(name, func(ctx context.Context, t *testing.T, f *fixture) { test(ctx, t, f) })
	}
	for name, test := range map[string]func(context.Context, *testing.T, suite.InterfaceWithPrefixTransformer){
		"ListResourceVersionMatch":         suite.RunTestListResourceVersionMatch,
		"GuaranteedUpdateChecksStoredData": suite.RunTestGuaranteedUpdateChecksStoredData,
		"TransformationFailure":            suite.RunTestTransformationFailure,
		"WatchError":                       suite.RunTestWatchError,
		"WatchErrorIsBlockingEvents":       suite.RunWatchErrorIsBlockingFurtherEvents,
	} {
		run(name, func(ctx context.Context, t *testing.T, f *fixture) { test(ctx, t, f) })
	}
	for name, test := range map[string]func(context.Context, *testing.T, storage.Interface, suite.CallsValidation){
		"ListContinuation":           suite.RunTestListContinuation,
		"ListPaginationRareObject":   suite.RunTestListPaginationRareObject,
		"ListContinuationWithFilter": suite.RunTestListContinuationWithFilter,
	} {
		run(name, func(ctx context.Context, t *testing.T, f *fixture) { test(ctx, t, f, f.checkReads) })
	}
	for name, test := range map[string]func(context.Context, *testing.T, *fixture){
		"Create": func(c context.Context, t *testing.T, f *fixture) { suite.RunTestCreate(c, t, f, f.checkStored) },
		"GuaranteedUpdate": func(c context.Context, t *testing.T, f *fixture) {
			suite.RunTestGuaranteedUpdate(c, t, f, f.checkStored)
		},
		"List": func(c context.Context, t *testing.T, f *fixture) {
			suite.RunTestList(c, t, f, f.compact, false, f.recorder)
		},
		"ConsistentList": func(c context.Context, t *testing.T, f *fixture) {
			suite.RunTestConsistentList(c, t, f, f.write, false, true, false)
		},
		"NonRecursiveList": func(c context.Context, t *testing.T, f *fixture) { suite.RunTestGetListNonRecursive(c, t, f.write, f) },
		"InconsistentList": func(c context.Context, t *testing.T, f *fixture) {
			suite.RunTestListInconsistentContinuation(c, t, f, f.compact)
		},
		"Stats": func(c context.Context, t *testing.T, f *fixture) {
			suite.RunTestStats(c, t, f, f.codec, f.prefix, false)
		},
		"CompactRevision": func(c context.Context, t *testing.T, f *fixture) {
			suite.RunTestCompactRevision(c, t, f, f.write, f.compact)
		},
		"WatchFromZero": func(c context.Context, t *testing.T, f *fixture) { suite.RunTestWatchFromZero(c, t, f, f.compact) },
		"DispatchBookmarks": func(c context.Context, t *testing.T, f *fixture) {
			suite.RunTestWatchDispatchBookmarkEvents(c, t, f, false)
		},
		"ListWithoutErrorAggregation": func(c context.Context, t *testing.T, _ *fixture) {
			suite.RunTestGetListWithoutErrorAggregation(c, t, withUnsafeDeletion(t, false), corruption(c))
		},
		"ListWithErrorAggregation": func(c context.Context, t *testing.T, _ *fixture) {
			suite.RunTestGetListWithErrorAggregation(c, t, withUnsafeDeletion(t, true), corruption(c))
		},
		"WatchWithUnsafeDelete": func(c context.Context, t *testing.T, _ *fixture) {
			suite.RunTestWatchWithUnsafeDelete(c, t, withUnsafeDeletion(t, true), corruption(c))
		},
		"DeleteWithConflictAndMissingExpectedError": func(c context.Context, t *testing.T, f *fixture) {
			allowUnsafeDeletion(t, true)
			suite.RunTestDeleteWithConflictAndMissingExpectedTransformOrDecodeError(c, t, f, f.setFailing)
		},
		"DeleteExpectedError": func(c context.Context, t *testing.T, f *fixture) {
			allowUnsafeDeletion(t, true)
			suite.RunTestDeleteExpectedTransformOrDecodeError(c, t, f, f.setFailing)
		},
		"DeleteWithSuggestionAndMissingExpectedError": func(c context.Context, t *testing.T, f *fixture) {
			allowUnsafeDeletion(t, true)
			suite.RunTestDeleteWithSuggestionAndMissingExpectedTransformOrDecodeError(c, t, f)
		},
		// etcd reports progress on a timer, and the memory store when asked.
		"ProgressNotify": func(c context.Context, t *testing.T, f *fixture) {
			go func() {
				for c.Err() == nil && f.RequestWatchProgress(c) == nil {
					time.Sleep(20 * time.Millisecond)
				}
			}()
			suite.RunOptionalTestProgressNotify(c, t, f, f.write)
		},
	} {
		run(name, test)
	}
}

// fixture is the API server's etcd storage on a memory store, with the hooks that the suite needs.
type fixture struct {
	storage.Interface
	memory      *memstore.Store
	recorder    *suite.KubernetesRecorder
	codec       runtime.Codec
	prefix      *suite.PrefixTransformer
	transformer atomic.Pointer[value.Transformer]
	compacted   atomic.Int64
}

const storedPrefix = "test!"

var pods = schema.GroupResource{Resource: "pods"}

func newFixture(t *testing.T) *fixture {
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, metav1.SchemeGroupVersion)
	if err := errors.Join(example.AddToScheme(scheme), examplev1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	f := &fixture{
		memory: memstore.New(nil), prefix: suite.NewPrefixTransformer([]byte(storedPrefix), false),
		codec: apitesting.TestCodec(serializer.NewCodecFactory(scheme), examplev1.SchemeGroupVersion),
	}
	f.use(f.prefix)
	client, versioner := f.memory.Client(), storage.APIObjectVersioner{}
	f.recorder = suite.NewKubernetesRecorder(client.Kubernetes)
	client.Kubernetes = f.recorder
	var err error
	f.Interface, err = etcd3.New(client, nil, f.codec, func() runtime.Object { return &example.Pod{} }, func() runtime.Object { return &example.PodList{} },
		"", "/pods/", pods, f, etcd3.NewDefaultLeaseManagerConfig(), etcd3.NewDefaultDecoder(f.codec, versioner), versioner)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *fixture) use(transformer value.Transformer) (restore func()) {
	old := f.transformer.Swap(&transformer)
	return func() { f.transformer.Store(old) }
}

func (f *fixture) TransformFromStorage(ctx context.Context, data []byte, c value.Context) ([]byte, bool, error) {
	return (*f.transformer.Load()).TransformFromStorage(ctx, data, c)
}

func (f *fixture) TransformToStorage(ctx context.Context, data []byte, c value.Context) ([]byte, error) {
	return (*f.transformer.Load()).TransformToStorage(ctx, data, c)
}

func (f *fixture) UpdatePrefixTransformer(modify suite.PrefixTransformerModifier) func() {
	return f.use(modify(suite.NewPrefixTransformer([]byte(storedPrefix), false)))
}

func (f *fixture) UpdateTransformer(modify suite.TransformerModifier) func() {
	return f.use(modify(*f.transformer.Load()))
}

func (f *fixture) CompactRevision() int64 { return f.compacted.Load() }

// compact writes first, as the API server's compactor does.
func (f *fixture) compact(ctx context.Context, t *testing.T, resourceVersion string) {
	revision, err := strconv.ParseInt(resourceVersion, 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	f.write(ctx, t)
	f.memory.Compact(revision)
	f.compacted.Store(revision)
}

func (f *fixture) write(context.Context, *testing.T) int64 {
	f.memory.Put("elsewhere", nil)
	return f.memory.Revision()
}

func (f *fixture) checkStored(ctx context.Context, t *testing.T, key string) {
	response, err := f.memory.Get(ctx, key, kubernetes.GetOptions{})
	if err != nil || response.KV == nil {
		t.Fatalf("%s is not stored: %v", key, err)
	}
	object, err := runtime.Decode(f.codec, response.KV.Value[len(storedPrefix):])
	if err != nil || object.(*example.Pod).ResourceVersion != "" {
		t.Errorf("stored under %s: %v, %v", key, object, err)
	}
}

func (f *fixture) checkReads(t *testing.T, _, want uint64) {
	if got := f.prefix.GetReadsAndReset(); got != want {
		t.Errorf("read %d objects, want %d", got, want)
	}
}

type unreadable struct{ value.Transformer }

func (unreadable) TransformFromStorage(context.Context, []byte, value.Context) ([]byte, bool, error) {
	return nil, false, errors.New("bits flipped")
}

func (f *fixture) setFailing(failing bool) {
	if f.use(f.prefix); failing {
		f.use(unreadable{f.prefix})
	}
}

// corruption is the error, of a type that etcd3 does not export, for an unreadable object.
func corruption(ctx context.Context) error {
	_, _, err := etcd3.WithCorruptObjErrorHandlingTransformer(unreadable{}).TransformFromStorage(ctx, nil, nil)
	return err
}

func allowUnsafeDeletion(t *testing.T, allowed bool) {
	featuretesting.SetFeatureGateDuringTest(t, utilfeature.DefaultFeatureGate, features.AllowUnsafeMalformedObjectDeletion, allowed)
}

func withUnsafeDeletion(t *testing.T, allowed bool) *fixture {
	allowUnsafeDeletion(t, allowed)
	f := newFixture(t)
	if allowed {
		f.Interface = etcd3.NewStoreWithUnsafeCorruptObjectDeletion(f.Interface, pods)
	}
	return f
}
