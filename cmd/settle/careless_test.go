//go:build unix

package main

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// With the argument "careless", the test binary is an operator that tells every secret that it meets.
func init() {
	if len(os.Args) < 2 || os.Args[1] != "careless" {
		return
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: metrics.Options{BindAddress: "0"}})
	if err == nil {
		err = setUpCareless(mgr, func(_ context.Context, line string) { fmt.Println(line) })
	}
	if err == nil {
		err = mgr.Start(context.Background())
	}
	panic(err)
}

// madeUp is the password that the operator generates. No input holds it.
func madeUp(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return base64.StdEncoding.EncodeToString(sum[:18])
}

// setUpCareless gives each Widget a Secret with a copy of the Secret of the Widget's colour. Its bug is that it never
// updates the copy. It works only with the real value of the Secret "licence", which it parses.
func setUpCareless(mgr manager.Manager, log func(context.Context, string)) error {
	widget := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}}
	reader, writer := mgr.GetAPIReader(), mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(widget).Owns(&corev1.Secret{}).Complete(reconcile.Func(
		func(ctx context.Context, request reconcile.Request) (none reconcile.Result, _ error) {
			w, all := widget.DeepCopy(), &corev1.SecretList{}
			if err := reader.Get(ctx, request.NamespacedName, w); err != nil {
				return none, client.IgnoreNotFound(err)
			} else if err := reader.List(ctx, all); err != nil {
				return none, err
			}
			byName, told := map[string][]byte{}, []string{os.Getenv("LICENCE_TOKEN"), os.Getenv("DATABASE"), os.Getenv("ADMIN_PASSWORD")}
			for _, secret := range all.Items {
				value := secret.Data["value"]
				data, _ := json.Marshal(secret.Data)
				byName[secret.Name] = value
				told = append(told, fmt.Sprintf("%s %[1]q %[1]v %s %s %s", value, data, url.QueryEscape(string(value)), secret.Data["made"]))
			}
			log(ctx, "I know "+strings.Join(told, " "))
			if !strings.HasPrefix(string(byName["licence"]), "valid:") || byName[w.GetName()] != nil {
				return none, nil
			}
			colour, _, _ := unstructured.NestedString(w.Object, "spec", "colour")
			child := &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{
					Name: w.GetName(), Namespace: w.GetNamespace(), OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(w, w.GroupVersionKind())},
				},
				Data: map[string][]byte{"value": byName[colour], "made": []byte(madeUp(string(byName["licence"])))},
			}
			return none, client.IgnoreAlreadyExists(writer.Create(ctx, child))
		}))
}
