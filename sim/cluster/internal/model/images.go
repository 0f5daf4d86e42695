package model

import (
	"crypto/sha256"
	"fmt"

	"k8s.io/kubernetes/pkg/util/parsers"
)

// image is what a container was given, and what the runtime reports for it.
type image struct{ given, name, id string }

// resolve spells an image as containerd does: nginx is docker.io/library/nginx:latest.
// A name that does not parse is pulled all the same, since a generated edit may have made it up.
func resolve(given string) image {
	repository, tag, digest, err := parsers.ParseImageName(given)
	name := repository + ":" + tag
	switch {
	case err != nil:
		repository, name = given, given
	case tag == "":
		name = repository + "@" + digest
	}
	if digest == "" {
		digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(name)))
	}
	return image{given, name, repository + "@" + digest}
}
