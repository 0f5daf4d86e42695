package envtest

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/native"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/server/internal/call"
)

// consulted are the resources that admission and authorization read from informers.
var consulted = []string{
	"namespaces", "serviceaccounts", "limitranges", "resourcequotas", "priorityclasses", "storageclasses", "runtimeclasses", "ingressclasses",
	"roles", "rolebindings", "clusterroles", "clusterrolebindings", "mutatingwebhookconfigurations", "validatingwebhookconfigurations",
	"validatingadmissionpolicies", "validatingadmissionpolicybindings", "mutatingadmissionpolicies", "mutatingadmissionpolicybindings",
}

const (
	// unreportedLag is allowed to an informer that does not report its progress, as in older servers.
	unreportedLag = 100 * time.Millisecond
	// policyLag covers the second between two readings of the admission policies.
	policyLag = 1500 * time.Millisecond
)

// awaitInformers waits until the server's informers have seen the given revisions.
func (p *plane) awaitInformers(ctx context.Context, written map[schema.GroupResource]int64) error {
	var lag time.Duration
	var metrics []byte
	for resource, revision := range written {
		if !slices.Contains(consulted, resource.Resource) || !native.Scheme.IsGroupRegistered(resource.Group) {
			continue
		}
		if strings.Contains(resource.Resource, "admissionpolic") {
			lag = policyLag
		}
		err := call.Await(ctx, "the informer of "+resource.String(), func() (bool, error) {
			if seen, _ := progress(metrics, resource); seen >= revision {
				return true, nil
			}
			response, err := p.send(ctx, server.Request{Method: http.MethodGet, URI: "/metrics"})
			metrics = response.Body
			seen, reported := progress(metrics, resource)
			if !reported {
				lag = max(lag, unreportedLag)
			}
			return !reported || seen >= revision, err
		})
		if err != nil {
			return err
		}
	}
	time.Sleep(lag)
	return nil
}

// progress reads from the server's metrics the revision that an informer has reached.
func progress(metrics []byte, resource schema.GroupResource) (revision int64, reported bool) {
	series := fmt.Sprintf(`informer_store_resource_version{group=%q,name="kube-apiserver",resource=%q,version="v1"} `, resource.Group, resource.Resource)
	_, rest, found := bytes.Cut(metrics, []byte(series))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	value, err := strconv.ParseFloat(string(line), 64)
	return int64(value), found && err == nil
}
