package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/util/keyutil"
	"k8s.io/component-base/compatibility"
	"k8s.io/kubernetes/cmd/kube-apiserver/app/options"

	"github.com/settle/settle/sim/server/internal/call"
	"github.com/settle/settle/sim/server/internal/stored"
)

// completeOptions parses the flags, then overrides those about sockets and
// storage. The options name a key file in dir.
func completeOptions(ctx context.Context, flags []string, dir string) (options.CompletedOptions, error) {
	var none options.CompletedOptions
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return none, err
	}
	keyFile := filepath.Join(dir, "service-account.key")
	if err := os.WriteFile(keyFile, key, 0o600); err != nil {
		return none, err
	}

	o := options.NewServerRunOptions()
	set := pflag.NewFlagSet("kube-apiserver", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, section := range o.Flags().FlagSets {
		set.AddFlagSet(section)
	}
	own := []string{"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file=" + keyFile, "--service-account-signing-key-file=" + keyFile}
	if err := set.Parse(append(own, flags...)); err != nil {
		return none, fmt.Errorf("API server flags: %w", err)
	}
	if err := o.GenericServerRunOptions.ComponentGlobalsRegistry.Set(); err != nil {
		return none, fmt.Errorf("API server flags: %w", err)
	}
	o.GenericServerRunOptions.AdvertiseAddress = net.IPv4(127, 0, 0, 1)
	o.GenericServerRunOptions.ExternalHost = "127.0.0.1:443"
	o.EndpointReconcilerType = "none"
	o.MasterCount = 1
	o.Etcd.EnableWatchCache, o.Etcd.SkipHealthEndpoints = false, true
	o.Etcd.StorageConfig.Prefix = stored.Prefix
	o.Etcd.StorageConfig.CompactionInterval = 0
	o.Etcd.StorageConfig.Transport.ServerList = []string{"http://127.0.0.1:0"} // See idleEtcd.

	// Without a port, no certificate is made. Validation wants one all the same.
	o.SecureServing.BindPort = 0
	completed, err := o.Complete(ctx)
	if err != nil {
		return none, fmt.Errorf("API server flags: %w", err)
	}
	o.SecureServing.BindPort = 443
	if err := errors.Join(completed.Validate()...); err != nil {
		return none, fmt.Errorf("API server flags: %w", err)
	}
	return completed, nil
}

type releaseVersion struct{ compatibility.EffectiveVersion }

func (v releaseVersion) Info() *version.Info {
	info := *v.EffectiveVersion.Info()
	info.GitVersion, info.GitCommit = call.Release().GitVersion, ""
	return &info
}
