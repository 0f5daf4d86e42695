package sim

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle/settle/sim/internal/host"
	"github.com/settle/settle/sim/server"
	"github.com/settle/settle/sim/trace"
)

// call is a request on its way to the server.
type call struct {
	server.Request
	*request.RequestInfo
	query url.Values
	actor string
	// origin is set for the operator's calls.
	origin host.Origin
}

func newCall(r *http.Request, actor string) (*call, error) {
	c := &call{Request: server.Request{Method: r.Method, URI: r.URL.RequestURI(), Header: r.Header.Clone()}, query: r.URL.Query(), actor: actor}
	c.Header.Del("Accept-Encoding")
	if actor != trace.Operator {
		// The field manager defaults to this.
		c.Header.Set("User-Agent", actor)
	}
	var err error
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
		if c.Body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	c.RequestInfo, err = host.RequestInfo.NewRequestInfo(r)
	return c, err
}

func (c *call) resource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: c.APIGroup, Version: c.APIVersion, Resource: c.Resource}
}

// fromInformer reports whether c fills a cache.
func (c *call) fromInformer() bool {
	return c.Verb == "watch" || c.Verb == "list" && c.query.Has("resourceVersion")
}

// objectName is the name in the path or else in the body, where a generated one ends in "*".
func (c *call) objectName() string {
	if c.Name != "" || c.Verb != "create" {
		return c.Name
	}
	object := c.metadata()
	if object.GetName() == "" && object.GetGenerateName() != "" {
		return object.GetGenerateName() + "*"
	}
	return object.GetName()
}

// metadata is that of the body, and empty if that is unreadable.
func (c *call) metadata() metav1.Object {
	if object, ok := c.decode(&metav1.PartialObjectMetadata{}).(metav1.Object); ok {
		return object
	}
	return &metav1.ObjectMeta{}
}

// decode reads a body in JSON into like. It returns one in protobuf as its own type, or else nil.
func (c *call) decode(like runtime.Object) runtime.Object {
	if json.Unmarshal(c.Body, like) == nil {
		return like
	}
	decoded, _, _ := scheme.Codecs.UniversalDeserializer().Decode(c.Body, nil, nil)
	return decoded
}

// tie orders calls to one path. Only a create's body may take part: the others
// hold resourceVersions, which depend on earlier runs.
func (c *call) tie() string {
	if c.Verb != "create" {
		return c.query.Get("labelSelector") + c.query.Get("fieldSelector") + c.Header.Get("Accept")
	}
	return fmt.Sprintf("%s %x", c.objectName(), sha256.Sum256(c.Body))
}

func (c *call) entry() *trace.Entry {
	e := &trace.Entry{
		Kind: trace.Request, Actor: c.actor, Verb: c.Verb, Resource: strings.TrimSuffix(c.Resource+"/"+c.Subresource, "/"),
		Namespace: c.Namespace, Name: c.Name, Frames: c.origin.Frames,
	}
	e.DryRun = c.query.Has("dryRun") || c.Verb == "delete" && bytes.Contains(c.Body, []byte("dryRun"))
	e.Within = entryOf(c.origin.Pass)
	return e
}

func failure(err *apierrors.StatusError) server.Response {
	status := err.ErrStatus
	status.Kind, status.APIVersion = "Status", "v1"
	body, _ := json.Marshal(status) // a Status always encodes
	return server.Response{Code: int(status.Code), Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body}
}

// statusOf reads the answer to a request that failed.
func statusOf(r server.Response) *metav1.Status {
	var status metav1.Status
	if _, _, err := scheme.Codecs.UniversalDeserializer().Decode(r.Body, nil, &status); err != nil || status.Message == "" {
		return &metav1.Status{Status: metav1.StatusFailure, Code: int32(r.Code), Message: strings.TrimSpace(string(r.Body))}
	}
	return &status
}

func respond(r *http.Request, answer server.Response) *http.Response {
	return &http.Response{
		StatusCode: answer.Code, Header: answer.Header.Clone(), Request: r,
		Body: io.NopCloser(bytes.NewReader(answer.Body)), ContentLength: int64(len(answer.Body)),
	}
}
