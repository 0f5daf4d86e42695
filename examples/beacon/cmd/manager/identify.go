package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/remotecommand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// identify writes to the status what a running Beacon says of itself.
func (r *reconciler) identify(ctx context.Context, beacon *unstructured.Unstructured, labels map[string]string) error {
	host := beacon.GetName() + "." + beacon.GetNamespace() + ".svc"
	addresses, err := net.LookupHost(host)
	if err != nil {
		return err
	}
	if err := challenge(host); err != nil {
		return err
	}
	var pods corev1.PodList
	if err := r.List(ctx, &pods, client.InNamespace(beacon.GetNamespace()), client.MatchingLabels(labels)); err != nil || len(pods.Items) == 0 {
		return err
	}
	version, err := r.exec(pods.Items[0], "beaconctl", "version")
	if err != nil {
		return err
	}
	patch, _ := json.Marshal(map[string]map[string]string{"status": {"address": addresses[0], "version": version}}) // strings always encode
	return r.Status().Patch(ctx, beacon, client.RawPatch(types.MergePatchType, patch))
}

// challenge requires the Beacon to repeat a random word.
func challenge(host string) error {
	word := rand.String(12)
	secure := &http.Client{Transport: &http.Transport{}}
	response, err := secure.PostForm(fmt.Sprintf("https://%s:%d/challenge", host, port), url.Values{"say": {"repeat " + word}})
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err == nil && string(answer) != word {
		err = fmt.Errorf("%s failed the challenge", host)
	}
	return err
}

func (r *reconciler) exec(pod corev1.Pod, command ...string) (string, error) {
	request := kubernetes.NewForConfigOrDie(r.config).CoreV1().RESTClient().Post().
		Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").Param("stdout", "true")
	for _, word := range command {
		request.Param("command", word)
	}
	executor, err := remotecommand.NewSPDYExecutor(r.config, http.MethodPost, request.URL())
	if err != nil {
		return "", err
	}
	var stdout strings.Builder
	err = executor.Stream(remotecommand.StreamOptions{Stdout: &stdout})
	return stdout.String(), err
}
