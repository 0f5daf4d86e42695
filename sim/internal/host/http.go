package host

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// RequestInfo reads a request as the API server does.
var RequestInfo = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// RESTConfig returns a configuration whose clients reach only transport.
func RESTConfig(transport http.RoundTripper) *rest.Config {
	return &rest.Config{
		Host: "https://" + APIAddress, Transport: transport, QPS: -1, WarningHandler: rest.NoWarnings{},
		Proxy: func(*http.Request) (*url.URL, error) { return nil, ErrNotModelled },
	}
}

// Failure answers r with err as the API server would. An error that is no Status becomes a 503.
func Failure(r *http.Request, err error) *http.Response {
	refusal := apierrors.NewServiceUnavailable(err.Error())
	errors.As(err, &refusal)
	body, _ := runtime.Encode(scheme.Codecs.LegacyCodec(corev1.SchemeGroupVersion), &refusal.ErrStatus) // a Status always encodes
	return &http.Response{
		StatusCode: int(refusal.ErrStatus.Code), Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Request: r,
		Body: io.NopCloser(bytes.NewReader(body)),
	}
}
