package call

import (
	"runtime/debug"
	"strings"

	"k8s.io/apimachinery/pkg/version"
	baseversion "k8s.io/component-base/version"
)

// Release is the version of Kubernetes that is linked in. Unless stamped by the
// linker, Kubernetes calls itself v0.0.0, which operators take for too old.
func Release() version.Info {
	major, minor, _ := strings.Cut(baseversion.DefaultKubeBinaryVersion, ".")
	info := version.Info{Major: major, Minor: minor, GitVersion: "v" + major + "." + minor + ".0"}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "k8s.io/kubernetes" {
				info.GitVersion = module.Version
			}
		}
	}
	return info
}
