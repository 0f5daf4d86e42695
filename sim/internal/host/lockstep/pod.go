package lockstep

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/settle/settle/sim/internal/host"
)

const (
	secretsFolder = "/var/run/secrets"
	// AccountFolder is where a Pod finds its ServiceAccount's token and its namespace.
	AccountFolder = secretsFolder + "/kubernetes.io/serviceaccount"
	homeFolder    = "/home/operator"
	tempFolder    = "/tmp/operator"
	// webhookFolder is where controller-runtime looks for a certificate, below the temporary folder.
	webhookFolder = "/k8s-webhook-server/serving-certs"
)

// identity is a certificate that guards nothing, since no connection leaves the process. It is the same in every run.
var identity = sync.OnceValues(func() (certificate, key string) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{"localhost"}, NotBefore: time.Unix(0, 0), NotAfter: time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	signed, _ := x509.CreateCertificate(nil, template, template, private.Public(), private) // its inputs are fixed
	encoded, _ := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: keyutil.PrivateKeyBlockType, Bytes: encoded}))
})

// furnish writes below root the files that the operator would find in its Pod. It returns the
// variables of that Pod, with those that lead the process's paths to root.
func furnish(root string, o Options, namespace string) (env []string, _ error) {
	certificate, key := identity()
	namespace = cmp.Or(o.Files[AccountFolder+"/namespace"], namespace, metav1.NamespaceDefault)
	files := map[string]string{
		AccountFolder + "/token": "simulated", AccountFolder + "/ca.crt": certificate, AccountFolder + "/namespace": namespace,
		"/etc/resolv.conf":   fmt.Sprintf("nameserver %s\nsearch %s.svc.%s svc.%[3]s %[3]s\noptions ndots:5\n", nameServer, namespace, clusterDomain),
		"/etc/hosts":         "127.0.0.1 localhost\n",
		"/etc/nsswitch.conf": "hosts: files dns\n",
	}
	mounts := slices.Concat([]string{secretsFolder, homeFolder, tempFolder, "/tmp" + webhookFolder}, o.Certificates)
	for _, folder := range slices.Concat([]string{tempFolder + webhookFolder, "/tmp" + webhookFolder}, o.Certificates) {
		files[folder+"/tls.crt"], files[folder+"/tls.key"], files[folder+"/ca.crt"] = certificate, key, certificate
	}
	maps.Copy(files, o.Files)
	errs := []error{os.MkdirAll(filepath.Join(root, homeFolder), 0o700)}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Cleaning keeps a path with ".." below root.
		inPod, isFolder := path.Clean("/"+name), strings.HasSuffix(name, "/")
		if !slices.ContainsFunc(mounts, func(mount string) bool { return strings.HasPrefix(inPod, mount+"/") }) {
			mounts = append(mounts, inPod)
		}
		if file := filepath.Join(root, inPod); isFolder {
			errs = append(errs, os.MkdirAll(file, 0o700))
		} else {
			errs = append(errs, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(files[name]), 0o600))
		}
	}
	return slices.Concat([]string{"HOME=" + homeFolder, "HOSTNAME=operator-0", "PATH=" + os.Getenv("PATH"), "TZ=UTC"}, o.Env, []string{
		"TMPDIR=" + tempFolder, "KUBERNETES_SERVICE_HOST=" + host.APIAddress, "KUBERNETES_SERVICE_PORT=443",
		"SETTLE_LOCKSTEP_ROOT=" + root, "SETTLE_LOCKSTEP_MOUNTS=" + strings.Join(mounts, ":"),
	}), errors.Join(errs...)
}
