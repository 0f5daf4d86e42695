package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// span is the place of a secret in a string.
type span struct{ start, end int }

// pattern finds secrets by their form or by the words around them. The first group that matches is the secret.
type pattern struct {
	// hints spare most strings the search: one of them must be there.
	hints []string
	*regexp.Regexp
}

// newPattern takes hints parted by "|". In the expression, WORD stands for a word of a shell or a configuration file.
func newPattern(hints, expression string) pattern {
	const word = `(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"';&|-][^\s"';]*))`
	return pattern{strings.Split(hints, "|"), regexp.MustCompile(strings.ReplaceAll(expression, "WORD", word))}
}

var patterns = append([]pattern{
	newPattern("://", `://[^\s:/@"']*:([^\s/"']+)@`),
	newPattern("://", `://[^\s:/@"']*:([^\s/"'@\d][^\s"'@]*/[^\s"'@]*)@[\w.-]+`),
	newPattern("://", `://([\w-]{20,})@`),
	newPattern("sig=|Signature=", `[?&](?:sig|[\w-]*Signature)=([\w%+/=-]{16,})`),
	newPattern("'", `(?i)\b(?:password|identified by) '([^'\n]+)'`),
	newPattern("</", `(?i)<\w*(?:password|passphrase|token|apikey)>([^<]+)</`),
	newPattern("@tcp(", `\w:([^\s:/"']+)@tcp\(`),
	newPattern("PRIVATE KEY", `(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z))`),
	newPattern("Bearer ", `Bearer ([\w.~+/=-]{12,})`),
	newPattern("Basic ", `: Basic ([\w+/=]{8,})`),
	newPattern(`"auth"`, `"auth": ?"([\w+/=]{8,})"`),

	// Configuration files in which a space parts a key from its value.
	newPattern("pass|masterauth|pw", `(?m)(?:^|[\s"'])(?:requirepass|masterauth|rootpw|bindpw|auth_pass|insecure-password|sentinel-pass)[ \t]+WORD`),
	newPattern("auth-pass", `\bauth-pass \S+ WORD`),
	newPattern("stats auth", `\bstats auth [^\s:]+:(\S+)`),
	newPattern("user ", `(?m)^\s*user \S+ on .*?>(\S+)`),
	newPattern("password", `\blogin \S+\s+password WORD`),
	newPattern("assw|_pass|_Pass|ecret|oken|ASSW", `(?im)^[ \t]*[\w.-]*(?:passw(?:or)?d|_pass|secret|token)[ \t]+(?:"([^"\n]+)"|([^\s=:]*[\d!@#%^*]\S*?));?[ \t]*$`),

	// Tokens that their issuers mark.
	newPattern("eyJ", `\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`),
	newPattern("gh", `\b(gh[pousr]_\w{30,})`),
	newPattern("pat", `\b((?:github_pat_|glpat-|dckr_pat_)[\w-]{20,})`),
	newPattern("xox", `\b(xox[abprs]-[\w-]{10,})`),
	newPattern("AKIA|ASIA", `\b(A[KS]IA[A-Z0-9]{16})\b`),
	newPattern("AIza|npm_|hvs.|k_live_|k_test_", `\b((?:AIza|npm_|hvs\.|[sr]k_live_|[sr]k_test_)[\w-]*[A-Z][\w-]{16,})`),
	newPattern("sk-", `\b(sk-[\w-]*[A-Z][\w-]{20,})`),
	newPattern("hooks.slack.com", `hooks\.slack\.com/services/([\w/]+)`),
	newPattern("/api/webhooks/", `discord(?:app)?\.com/api/webhooks/([\w/-]+)`),
	newPattern("$2|$apr1$|$5$|$6$|$argon2", `(\$(?:2[aby]|apr1|5|6|argon2\w+)\$[\w./$+=,]{20,})`),
}, arguments...)

// arguments are the flags that mean a password only to some programs.
var arguments = []pattern{
	newPattern("curl ", ` (?:-u|--user) ["']?[^\s:]+:([^\s"']+)`),
	newPattern("etcdctl ", ` --user[ =]["']?[^\s:]+:([^\s"']+)`),
	newPattern("mysql|mariadb", `\b(?:mysql|mariadb)[\w-]*(?: (?:[^\n|;&]|\\\n)*?)? -pWORD`),
	newPattern("mongo|sshpass|cqlsh|login", `\b(?:mongo\w*|sshpass|cqlsh|(?:docker|podman|helm registry|oc|az) login)(?: [^\n|;&]*?)? -p ?WORD`),
	newPattern("-cli ", `\b(?:redis|valkey|keydb)-cli(?: [^\n|;&]*?)? -a WORD`),
	newPattern("ldap", `\bldap[a-z]+(?: [^\n|;&]*?)? -w ?WORD`),
	newPattern("sqlcmd|mosquitto_", `\b(?:sqlcmd|mosquitto_[ps]ub)(?: [^\n|;&]*?)? -P ?WORD`), //nolint:misspell // the broker's name
	newPattern("rabbitmqctl", `\b(?:add_user|change_password|authenticate_user) \S+ WORD`),
	newPattern("htpasswd", `\bhtpasswd -(?:\w*(?:n\w*b|b\w*n)\w*|[^\Wn]*b[^\Wn]* \S+) \S+ WORD`), // without -n, a file comes first
	newPattern("pass", ` -(?:\w*storepass|\w*keypass|password) WORD`),
	newPattern(" pass:", ` -pass(?:in|out|word)? pass:WORD`),
}

// spans finds the secrets inside text, which may be YAML, JSON, a command, a
// configuration file or a URL. They are in no order and may overlap.
func spans(text string) []span { return append(matches(patterns, text), assigned(text)...) }

// argumentSpans finds the secret in an argument that follows the words of command.
func argumentSpans(command, argument string) (found []span) {
	if command == "" {
		return nil
	}
	for _, s := range matches(arguments, command+argument) {
		if start := s.start - len(command); 0 <= start && !strings.Contains(argument[:start], " ") {
			found = append(found, span{start, len(argument)})
		}
	}
	return found
}

func matches(patterns []pattern, text string) (found []span) {
	for _, p := range patterns {
		if !containsAny(text, p.hints) {
			continue
		}
		for _, m := range p.FindAllStringSubmatchIndex(text, -1) {
			if i := 2 + slices.IndexFunc(m[2:], func(offset int) bool { return offset >= 0 }); secret.hides(text[m[i]:m[i+1]]) {
				found = append(found, span{m[i], m[i+1]})
			}
		}
	}
	return found
}

// merge puts spans in order, and joins those that overlap.
func merge(found []span) (merged []span) {
	slices.SortFunc(found, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	for _, s := range found {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
