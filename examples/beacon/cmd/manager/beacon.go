package main

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// longestName leaves room for the suffixes of a Deployment's Pods.
const longestName = 40

type beaconSpec struct {
	Version  string            `json:"version"`
	Replicas int32             `json:"replicas"`
	Env      map[string]string `json:"env"`
}

func newBeacon() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]interface{}{"apiVersion": "example.com/v1", "kind": "Beacon"}}
}

func specOf(data []byte) (beaconSpec, error) {
	var beacon struct{ Spec beaconSpec }
	err := json.Unmarshal(data, &beacon)
	return beacon.Spec, err
}

// validate refuses what the schema cannot.
func validate(_ context.Context, request admission.Request) admission.Response {
	spec, err := specOf(request.Object.Raw)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	problems := validation.IsDNS1035Label(request.Name)
	if len(request.Name) > longestName {
		problems = append(problems, validation.MaxLenError(longestName))
	}
	for name := range spec.Env {
		problems = append(problems, validation.IsEnvVarName(name)...)
	}
	return admission.ValidationResponse(len(problems) == 0, strings.Join(problems, "; "))
}
