package runsecrets

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/sim/trace"
)

func TestASecretThatNamesTheProductLeavesItsFilesReadable(t *testing.T) {
	t.Cleanup(secrets.ForgetRuns)
	Stored(trace.Change{Object: trace.Object{
		Object:   &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "demo"}},
		Resource: schema.GroupVersionResource{Group: "brokerage.example.com", Resource: "queues"},
	}})
	Stored(trace.Change{Object: trace.Object{
		Object:   &corev1.Secret{StringData: map[string]string{"provider": "brokerage", "password": "brokerage-7"}},
		Resource: corev1.SchemeGroupVersion.WithResource("secrets"),
	}})
	const file = "samples/brokerage_v1_queue.yaml"
	if got := secrets.Hide(file + " tried brokerage-7"); !strings.HasPrefix(got, file+" tried redacted") {
		t.Errorf("got %q", got)
	}
}
