// Package sandbox runs an operator's program apart from the user's credentials,
// the machine's network and its other processes.
//
// It guards against accidents, and not against a hostile program: files and Unix
// sockets can still be opened by their paths.
package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// needed are the variables by which a program finds its interpreter and its libraries, or that tune those.
var needed = strings.Fields(`
	PATH USER LOGNAME LANG LANGUAGE TZ TZDIR ZONEINFO LOCALE_ARCHIVE
	LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH NIX_LD NIX_LD_LIBRARY_PATH
	GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOWORK GOTOOLCHAIN CGO_ENABLED GOCOVERDIR GORACE GODEBUG GOTRACEBACK
	PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION
	JAVA_HOME CLASSPATH NODE_PATH DOTNET_ROOT GEM_HOME GEM_PATH RUSTUP_HOME CARGO_HOME RUST_BACKTRACE ASDF_DIR ASDF_DATA_DIR`)

// Environment returns the little of this process's environment that a program needs to run, with home as its home folder.
func Environment(home string) []string {
	var env []string
	// Toolchains keep code below the real home unless they are told otherwise.
	if realHome, err := os.UserHomeDir(); err == nil {
		cache, _ := os.UserCacheDir()
		for _, v := range [][2]string{
			{"GOPATH", filepath.Join(realHome, "go")}, {"GOCACHE", filepath.Join(cmp.Or(cache, realHome), "go-build")},
			{"PYTHONUSERBASE", filepath.Join(realHome, ".local")}, {"ASDF_DATA_DIR", filepath.Join(realHome, ".asdf")},
		} {
			if _, err := os.Stat(v[1]); err == nil && os.Getenv(v[0]) == "" {
				env = append(env, v[0]+"="+v[1])
			}
		}
	}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value != "" && (slices.Contains(needed, name) || strings.HasPrefix(name, "LC_")) {
			env = append(env, variable)
		}
	}
	return append(env, "HOME="+home)
}
