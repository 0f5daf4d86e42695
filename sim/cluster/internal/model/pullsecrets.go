package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle/settle/sim/internal/guest"
	"github.com/settle/settle/sim/trace"
)

// PullSecrets gives each ServiceAccount a Secret for the cluster's own registry, as OpenShift does.
type PullSecrets struct {
	actor
	stale bool
}

// NewPullSecrets returns that controller for one run.
func NewPullSecrets(h *guest.World) *PullSecrets {
	return &PullSecrets{actor: newActor(h, "pull-secret-controller")}
}

// Observe reacts to ServiceAccounts.
func (p *PullSecrets) Observe(c trace.Change) {
	if _, is := c.Object.Object.(*corev1.ServiceAccount); is {
		p.stale = true
		p.timers.At("accounts", time.Now().Add(time.Second), p.sync)
	}
}

// Prepare catches up before a Pod is admitted. Otherwise a race would decide which Pods get the Secret, and no two runs would agree.
func (p *PullSecrets) Prepare(resource string) {
	if resource == "pods" {
		p.sync()
	}
}

func (p *PullSecrets) sync() {
	if !p.stale {
		return
	}
	p.stale = false
	for _, account := range list[*corev1.ServiceAccount](p.Store, corev1.Resource("serviceaccounts")) {
		name := account.Name[:min(len(account.Name), 200)] + "-dockercfg"
		pulls, mounts := slices.Contains(account.ImagePullSecrets, corev1.LocalObjectReference{Name: name}), slices.Contains(account.Secrets, corev1.ObjectReference{Name: name})
		if pulls && mounts || account.DeletionTimestamp != nil {
			continue
		}
		if get[*corev1.Secret](p.Store, corev1.Resource("secrets"), account.Namespace, name) == nil {
			_, _ = p.core().Secrets(account.Namespace).Create(p.Context, &corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ServiceAccount", Name: account.Name, UID: account.UID}}},
				Type:       corev1.SecretTypeDockercfg, Data: map[string][]byte{corev1.DockerConfigKey: []byte("{}")},
			}, metav1.CreateOptions{})
		}
		if account = account.DeepCopy(); !pulls {
			account.ImagePullSecrets = append(account.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
		}
		if !mounts {
			account.Secrets = append(account.Secrets, corev1.ObjectReference{Name: name})
		}
		_, _ = p.core().ServiceAccounts(account.Namespace).Update(p.Context, account, metav1.UpdateOptions{})
	}
}
