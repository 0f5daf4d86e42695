// Package secrets recognises secrets and puts placeholders in their place.
//
// [Replace] does so for good, in what is imported. [Inputs] does so reversibly,
// in the scenarios that are saved from a user's own samples. [Hide] does so in
// any text, for every secret that this process has learned of.
//
// A placeholder is never a digest of its secret, since a weak password is soon
// found from its digest. It is valid base64 and a valid name, so it fits nearly any field.
package secrets

import (
	"encoding/json"
	"regexp"
	"strings"
)

const placeholderWord = "redacted"

var (
	placeholder      = regexp.MustCompile(`redacted(\d{8}|\d{4})`)
	wholePlaceholder = regexp.MustCompile(`^(?:redacted(?:\d{4}){0,2}|\{"redacted":"redacted\d+"\})$`)
)

// firstNumeric is the placeholder 0 for a secret that is a number.
const firstNumeric = 1_999_000_000

// shapedLike keeps JSON JSON, since the server insists on that for a registry's credentials.
func shapedLike(secret, placeholder string) string {
	if strings.HasPrefix(strings.TrimSpace(secret), "{") && json.Valid([]byte(secret)) {
		return `{"redacted":"` + placeholder + `"}`
	}
	return placeholder
}
