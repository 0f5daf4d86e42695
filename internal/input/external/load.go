package external

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/settle/settle/internal/base/sandbox"
	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim"
)

const notRepeatable = "the operator runs as a process of its own, in real time, so its schedule is not repeatable: one in Go runs repeatably, and much faster, with --main"

const notIsolated = "this system gives the operator no network of its own, so it can reach whatever you can"

var namesWebhookPort = regexp.MustCompile(`\bSETTLE_WEBHOOK_PORT\b`)

func (s *settings) load(newServer catalogue.NewServer) (*subject.Subject, error) {
	installs, err := readInstalls(s.Install)
	if err != nil {
		return nil, err
	}
	env, err := s.environment(installs)
	if err != nil {
		return nil, err
	}
	described := suite.Suite{
		Server: newServer(env), Samples: s.Samples, Limits: sim.Limits{Patience: s.Wait.Start.Duration},
		Off: s.Skip, Excuse: s.Excuse, Pin: s.Pin, Exclude: s.Exclude, CreateOnly: s.CreateOnly, GrowOnly: s.GrowOnly, NoFaults: s.NoFaults,
		Accept: s.Accept, Require: s.Require, Strict: s.Strict,
	}
	var errs [4]error
	described.Ready, errs[0] = predicate("ready", s.Ready)
	described.Refused, errs[1] = predicate("refused", s.Refused)
	described.Held, errs[2] = predicate("held", s.Held)
	described.Operator.Application, errs[3] = s.Application.model(filepath.Dir(s.file))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, fmt.Errorf("%s: %w", s.file, err)
	}
	sub, err := subject.Load(described)
	if err != nil {
		return nil, err
	}
	own, err := sub.AddInstallation(installs)
	if err != nil {
		return nil, err
	}
	if err := s.describeProcess(sub, own); err != nil {
		return nil, err
	}
	if sub.Skipped = append(sub.Skipped, s.notes...); sub.Traits().Repeatable {
		return sub, nil
	}
	sub.Remarks = func(sim.State) []string {
		if !s.HostNetwork && !sandbox.Isolates() {
			return []string{notRepeatable, notIsolated}
		}
		return []string{notRepeatable}
	}
	return sub, nil
}

// environment gathers the CRDs: those among the manifests, and over them those named as CRDs.
func (s *settings) environment(installs []subject.Sample) (*envtest.Environment, error) {
	named, err := subject.ReadManifests(nil, s.CRDs)
	if err != nil {
		return nil, err
	}
	env := &envtest.Environment{}
	if env.CRDs, err = subject.CRDsIn(slices.Concat(installs, named)); err != nil {
		return nil, err
	}
	env.WebhookInstallOptions.IgnoreSchemeConvertible = slices.ContainsFunc(env.CRDs, convertsByWebhook)
	if len(env.CRDs) == 0 {
		return nil, errors.New("there is no CRD: name the operator's with --crd, or its rendered manifests with --install")
	}
	return env, nil
}

// describeProcess sets how the operator is started, taking what it can from its own Deployment.
func (s *settings) describeProcess(sub *subject.Subject, own []*appsv1.Deployment) error {
	var env []string
	var d *appsv1.Deployment
	port := webhook.DefaultPort
	if len(own) > 0 {
		d = own[0]
		for _, other := range own[1:] {
			sub.Skipped = append(sub.Skipped, fmt.Sprintf("Deployment %s is not run, and the environment is that of %s", other.Name, d.Name))
		}
		if !s.Admin {
			sub.Operator.ServiceAccount = client.ObjectKey{Namespace: d.Namespace, Name: cmp.Or(d.Spec.Template.Spec.ServiceAccountName, "default")}
		}
		env, port = environmentOf(d, sub.Installed), cmp.Or(webhookPortOf(d), port)
	}
	for _, name := range s.PassEnv {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env = append(env, name+"="+s.Env[name])
	}
	command := func(line, dir string) *sim.Command {
		c := &sim.Command{Args: []string{"/bin/sh", "-c", line}, Dir: dir, Env: env, WebhookPort: s.WebhookPort, Quiet: s.Wait.Quiet.Duration, Confirm: s.Wait.Confirm.Duration}
		if c.HostNetwork = s.HostNetwork; hasWebhooks(sub) && !namesWebhookPort.MatchString(line) {
			c.WebhookPort = cmp.Or(c.WebhookPort, port)
		}
		return c
	}
	describe := func(main, exec, dir string) (operator sim.Operator, err error) {
		if operator = sub.Operator; exec != "" {
			operator.Command = command(exec, dir)
		} else {
			operator.Main, err = describeMain(main, dir, env, d, sub.Installed)
		}
		return operator, err
	}
	if s.PreviousMain+s.Previous != "" {
		previous, err := describe(s.PreviousMain, s.Previous, s.previousDir)
		if err == nil {
			_, err = previous.Prepare()
		}
		if err != nil {
			return err
		}
		sub.Previous = &previous
	}
	current, err := describe(s.Main, s.Exec, s.execDir)
	if err != nil {
		return err
	}
	if sub.Operator = current; current.Main != nil {
		current.Main.Cover, current.Main.Debug = s.debug == nil && !s.past, s.debug
	}
	_, err = current.Prepare()
	return err
}

func hasWebhooks(sub *subject.Subject) bool {
	return slices.ContainsFunc(sub.Installed, func(o *unstructured.Unstructured) bool { return strings.HasSuffix(o.GetKind(), "WebhookConfiguration") }) ||
		slices.ContainsFunc(sub.CRDs, convertsByWebhook)
}

func convertsByWebhook(crd *apiextensionsv1.CustomResourceDefinition) bool {
	return crd.Spec.Conversion != nil && crd.Spec.Conversion.Strategy == apiextensionsv1.WebhookConverter
}

func webhookPortOf(d *appsv1.Deployment) int {
	for _, port := range mainContainer(d).Ports {
		if strings.Contains(port.Name, "webhook") {
			return int(port.ContainerPort)
		}
	}
	return 0
}
