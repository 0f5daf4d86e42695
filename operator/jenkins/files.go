package jenkins

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const initScript = `#!/bin/bash
set -euo pipefail
mkdir -p "$JENKINS_HOME/init.groovy.d"
cp ` + initConfigurationPath + `/*.groovy "$JENKINS_HOME/init.groovy.d"
jenkins-plugin-cli --latest=%t --plugin-file ` + scriptsPath + `/plugins.txt
`

const createUserScript = `def read = { new File('` + credentialsPath + `', it).text }
def realm = new hudson.security.HudsonPrivateSecurityRealm(false)
realm.createAccount(read('user'), read('password'))
jenkins.model.Jenkins.get().securityRealm = realm
`

func (p *pass) syncCredentials(ctx context.Context) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	return secret, p.ensure(ctx, p.name("credentials"), secret, func() {
		password := secret.Data["password"]
		if len(password) == 0 {
			password = []byte(rand.Text())
		}
		secret.Data = map[string][]byte{"user": []byte("jenkins-operator"), "password": password}
	})
}

func credentialsHash(secret *corev1.Secret) string {
	sum := sha256.Sum256(slices.Concat(secret.Data["user"], secret.Data["password"]))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// scripts are read once, when the Pod starts.
func (p *pass) scripts() map[string]string {
	var lines []string
	for _, plugin := range slices.Concat(p.spec.Master.BasePlugins, p.spec.Master.Plugins) {
		lines = append(lines, strings.TrimSuffix(plugin.Name+":"+plugin.Version+":"+plugin.DownloadURL, ":")+"\n")
	}
	slices.Sort(lines)
	return map[string]string{
		"init.sh":     fmt.Sprintf(initScript, p.spec.Master.LatestPlugins),
		"plugins.txt": strings.Join(slices.Compact(lines), ""),
	}
}

func (p *pass) syncScripts(ctx context.Context) error {
	issuer := "new hudson.security.csrf.DefaultCrumbIssuer(true)"
	if p.spec.Master.DisableCSRFProtection {
		issuer = "null"
	}
	for _, files := range []struct {
		part string
		data map[string]string
	}{
		{"scripts", p.scripts()},
		{"init-configuration", map[string]string{"create-user.groovy": createUserScript}},
		{"base-configuration", map[string]string{"csrf.groovy": "jenkins.model.Jenkins.get().crumbIssuer = " + issuer + "\n"}},
	} {
		config := &corev1.ConfigMap{}
		if err := p.ensure(ctx, p.name(files.part), config, func() { config.Data = files.data }); err != nil {
			return err
		}
	}
	return nil
}
