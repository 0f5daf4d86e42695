package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	port    = 7000
	timeout = 5 * time.Second
	primary = "primary"
	replica = "replica"
)

// elect sees to it that one member is the primary once most of them run, and that the others follow it.
func (r *reconciler) elect(ctx context.Context, store *unstructured.Unstructured) (elected bool, _ error) {
	var pods corev1.PodList
	if err := r.live.List(ctx, &pods, client.InNamespace(store.GetNamespace()), client.MatchingLabels{storeLabel: store.GetName()}); err != nil {
		return false, err
	}
	members := slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool {
		return len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].State.Running == nil
	})
	leader, err := findPrimary(members)
	wanted, _, _ := unstructured.NestedInt64(store.Object, "spec", "members") // the schema requires it
	if hasMajority := 2*len(members) > int(wanted); err == nil && leader == nil && hasMajority {
		leader, err = r.promote(members)
	}
	if leader == nil {
		return false, err
	}
	for _, member := range members {
		role := primary
		if member.Name != leader.Name {
			role = replica
			if _, err := ask(&member, "FOLLOW "+leader.Status.PodIP); err != nil {
				return false, err
			}
		}
		if member.Labels[roleLabel] != role {
			label := fmt.Appendf(nil, `{"metadata": {"labels": {%q: %q}}}`, roleLabel, role)
			if err := r.Patch(ctx, &member, client.RawPatch(types.MergePatchType, label)); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// findPrimary does not choose between two, since each may have taken writes that the other lacks.
func findPrimary(members []corev1.Pod) (leader *corev1.Pod, _ error) {
	for _, member := range members {
		switch role, err := ask(&member, "ROLE"); {
		case err != nil:
			return nil, err
		case role == primary && leader != nil:
			return nil, fmt.Errorf("both %s and %s are the primary", leader.Name, member.Name)
		case role == primary:
			leader = &member
		}
	}
	return leader, nil
}

// promote gives up at an error, because a promotion whose answer is lost may still have happened.
func (r *reconciler) promote(members []corev1.Pod) (_ *corev1.Pod, err error) {
	for _, member := range members {
		if _, err = ask(&member, "PROMOTE"); err == nil {
			return &member, nil
		} else if !r.hastyFailover {
			break
		}
	}
	return nil, err
}

func ask(member *corev1.Pod, command string) (string, error) {
	conn, err := net.DialTimeout("tcp", net.JoinHostPort(member.Status.PodIP, strconv.Itoa(port)), timeout)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(timeout)) // only a closed connection refuses one
	if _, err := fmt.Fprintln(conn, command); err != nil {
		return "", err
	}
	answer, err := bufio.NewReader(conn).ReadString('\n')
	if err == nil && strings.HasPrefix(answer, "ERR") {
		err = fmt.Errorf("%s answers %q with %q", member.Name, command, answer)
	}
	return strings.TrimSpace(answer), err
}
