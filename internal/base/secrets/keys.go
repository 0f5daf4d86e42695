package secrets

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
	// near keys, such as tokenForUploads, have a secret's word in them. Their value must look the part.
	near
	// nearVariable keys are the same in capitals, such as DB_PASSWORD_STAGING, and seldom hold a choice from a list.
	nearVariable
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
	secretEndings = []string{"password", "passwd", "passphrase", "token", "apikey", "accesskey", "clientsecret", "masterauth", "rootpw", "bindpw"}
	// These end in "pass" and are no password.
	otherPasses = []string{"bypass", "compass", "encompass", "surpass", "overpass", "underpass", "multipass", "highpass", "lowpass"}
	// These words make a "key" or a "secret" the thing itself.
	keyKinds    = []string{"api", "access", "private", "license", "encryption", "signing", "master", "auth", "account", "app", "shared", "session", "hmac", "jwt"}
	secretKinds = []string{"client", "api", "app", "jwt", "shared", "cookie", "session", "hmac", "signing", "consumer"}
	// secretWords are looked for anywhere in a key, and keyOrAuth at its end.
	secretWords = strings.Fields("secret passw passphrase token credential apikey api_key accesskey access_key privatekey private_key")
	keyOrAuth   = []string{"key", "auth", "pw", "salt", "pepper", "cookie", "pat", "cred", "psk"}
	// A key that ends in one of these tells about a secret, and holds none.
	descriptions = strings.Fields(`name namespace ref selector file path dir folder url uri endpoint host addr address port id arn type kind mode method
		format version policy length size count ttl timeout expiry expiration duration interval lifetime header prefix suffix image user username
		provider backend store engine algorithm encryption encoding audience issuer scope role region label annotation checksum digest hash template`)
)

const longestKey = 100

// passwordOfUser matches a key such as realm.passwd.admin.
var passwordOfUser = regexp.MustCompile(`(?i)\bpassw(?:or)?ds?\.[\w-]+$`)

func secrecyOf(key string) secrecy {
	before, last := lastWords(key)
	switch {
	case last == "hash" || last == "data" || last == "value":
		if before == "key" || before == "password" || before == "token" || before == "secret" {
			return secret
		}
	case last == "base" && before == "key":
		return secret
	case strings.HasSuffix(last, "pass") && before != "proxy" && !slices.Contains(otherPasses, last),
		last == "pwd" && before != "", last == "authorization" && key[0] == 'A',
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(last, ending) }),
		last == "key" && slices.Contains(keyKinds, before),
		last == "secret" && slices.Contains(secretKinds, before),
		last == "key" && before == "secret" && key == strings.ToUpper(key):
		return secret
	case last == "secret", last == "secretkey", last == "credential", last == "pwd", last == "key" && before == "secret":
		return doubtful
	}
	switch capitals := key == strings.ToUpper(key); {
	case slices.Contains(descriptions, last), len(key) > longestKey, before == "public":
	case capitals && before != "" && slices.Contains(keyOrAuth, last):
		return nearVariable
	case slices.Contains(keyOrAuth, last):
		return near
	case !containsAny(strings.ToLower(key), secretWords):
	case capitals, passwordOfUser.MatchString(key):
		return nearVariable
	default:
		return near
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
	standIn    = regexp.MustCompile(`^(?:\$\([\w.-]+\)|\$\{[^}]+\}|\$[A-Z_]+|\{\{.*\}\}|(?:/[a-z][a-z0-9_.-]*){2,}|(?i:true|false|null|none|enabled|disabled)|~|\{\}|\[\])$`)
	nameLike   = regexp.MustCompile(`^(?:[a-z0-9][a-z0-9./_-]*|[A-Z][A-Z_]*|[a-zA-Z][a-z]+(?:[A-Z][a-z]+)*)$`)
	isQuantity = regexp.MustCompile(`^(?:\d+(?:\.\d+)?[a-zA-Z]{0,2}){1,3}$`)
	longRun    = regexp.MustCompile(`[a-z0-9]{16,}`)
)

// hides reports whether value, under a key of this secrecy, is to be replaced.
func (s secrecy) hides(value string) bool {
	if s == public || value == "" || standIn.MatchString(value) {
		return false
	}
	switch s {
	case near:
		return len(value) >= 16 && !strings.ContainsAny(value, " \n:") && !nameLike.MatchString(value) && looksRandom(value)
	case nearVariable:
		return distinctive(value) && !isQuantity.MatchString(value) && !strings.ContainsAny(value, " \n") && !strings.Contains(value, "://")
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

// isWord reports whether a secret might also turn up by chance inside other text.
func isWord(value string) bool { return len(value) < 12 && !distinctive(value) }

// looksRandom reports whether text switches between small letters, capitals and digits more often than words do.
func looksRandom(text string) bool {
	switches, last := 0, rune(0)
	for _, r := range text {
		var class rune
		switch {
		case unicode.IsLower(r):
			class = 'a'
		case unicode.IsUpper(r):
			class = 'A'
		case unicode.IsDigit(r):
			class = '0'
		default:
			continue
		}
		if class != last && last != 0 {
			switches++
		}
		last = class
	}
	return 3*switches >= len(text)
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
