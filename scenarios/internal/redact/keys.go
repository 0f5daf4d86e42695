package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// secrecy is what a key says about its value.
type secrecy int

const (
	public secrecy = iota
	// doubtful keys, such as tlsSecret and secretKey, hold a secret or else the name of one.
	doubtful
	secret
)

// lastWords returns the last two words of a key in any case style, in lower case and singular.
func lastWords(key string) (before, last string) {
	if lower := strings.ToLower(key); len(lower) == len(key) {
		key = key[:len(strings.TrimSuffix(strings.TrimSuffix(lower, "base64"), "b64"))]
	}
	key, last = cutWord(key)
	_, before = cutWord(key)
	if !strings.HasSuffix(last, "ss") {
		last = strings.TrimSuffix(last, "s")
	}
	return before, last
}

func cutWord(key string) (rest, word string) {
	key = strings.TrimRightFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	isLower := func(r rune) bool { return 'a' <= r && r <= 'z' }
	isUpper := func(r rune) bool { return 'A' <= r && r <= 'Z' }
	rest = strings.TrimRightFunc(key, isLower)
	if rest == key {
		rest = strings.TrimRightFunc(key, isUpper)
	} else if rest != "" && isUpper(rune(rest[len(rest)-1])) {
		rest = rest[:len(rest)-1]
	}
	return rest, strings.ToLower(key[len(rest):])
}

var (
	secretEndings = []string{"password", "passwd", "passphrase", "token", "apikey", "accesskey", "clientsecret"}
	// These words make a "key" or a "secret" the thing itself.
	keyKinds    = []string{"api", "access", "private", "license", "encryption", "signing", "master", "auth", "account", "app", "shared"}
	secretKinds = []string{"client", "api", "app", "jwt", "shared", "cookie", "session", "hmac", "signing", "consumer"}
)

func secrecyOf(key string) secrecy {
	before, last := lastWords(key)
	switch {
	case last == "hash" || last == "data" || last == "value":
		if before == "key" || before == "password" || before == "token" || before == "secret" {
			return secret
		}
	case last == "pass" && before != "proxy", last == "pwd" && before != "", last == "authorization" && key[0] == 'A',
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(last, ending) }),
		last == "key" && slices.Contains(keyKinds, before),
		last == "secret" && slices.Contains(secretKinds, before),
		last == "key" && before == "secret" && key == strings.ToUpper(key):
		return secret
	case last == "secret", last == "secretkey", last == "credential", last == "pwd", last == "key" && before == "secret":
		return doubtful
	}
	return public
}

// isReference reports whether what lies under key points at something else.
func isReference(key string) bool {
	before, last := lastWords(key)
	return last == "ref" || last == "selector" || before == "secret" && strings.HasSuffix(key, "eys")
}

// isName reports whether key holds the name of something, which must stay as it is.
func isName(key string) bool {
	_, last := lastWords(key)
	return last == "name" || last == "namespace" || last == "key" || last == "kind" || last == "version" || last == "image"
}

var (
	// standIn matches what takes a secret's place: a variable, a template, a file or a switch.
	standIn  = regexp.MustCompile(`^(?:\$\([\w.-]+\)|\$\{[^}]+\}|\$[A-Z_]+|\{\{.*\}\}|(?:/[a-z][a-z0-9_.-]*){2,}|(?i:true|false|null|none|enabled|disabled)|~|\{\}|\[\])$`)
	nameLike = regexp.MustCompile(`^(?:[a-z0-9][a-z0-9./_-]*|[A-Z][A-Z_]*|[a-zA-Z][a-z]+(?:[A-Z][a-z]+)*)$`)
	longRun  = regexp.MustCompile(`[a-z0-9]{16,}`)
)

// hides reports whether value, under a key of this secrecy, is to be replaced.
func (s secrecy) hides(value string) bool {
	if s == public || value == "" || standIn.MatchString(value) {
		return false
	}
	return s == secret || !nameLike.MatchString(value) || strings.ContainsAny(longRun.FindString(value), "0123456789")
}

// distinctive reports whether a secret is unlike any ordinary word or name, so
// that it is the same secret wherever it turns up.
func distinctive(value string) bool {
	// The search for a long one that repeats itself would take quadratic time.
	if len(value) > 256 {
		return false
	}
	odd := strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("-._/ \n", r) })
	return len(value) >= 6 && odd && strings.ContainsFunc(value, unicode.IsLetter) || len(value) >= 20
}
