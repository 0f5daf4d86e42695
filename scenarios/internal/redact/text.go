package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/scenarios/internal/row"
)

// span is the place of a secret in a string.
type span struct{ start, end int }

// In each of these patterns the first group is the secret. The hint spares most strings the search.
var patterns = []struct {
	hint    string
	pattern *regexp.Regexp
}{
	{"://", regexp.MustCompile(`://[^\s:/@"']*:([^\s/"']+)@`)},
	{"://", regexp.MustCompile(`://([\w-]{20,})@`)},
	{"'", regexp.MustCompile(`(?i)\b(?:password|identified by) '([^'\n]+)'`)},
	{"</", regexp.MustCompile(`(?i)<\w*(?:password|passphrase|token|apikey)>([^<]+)</`)},
	{"curl ", regexp.MustCompile(` (?:-u|--user) ["']?[^\s:]+:([^\s"']+)`)},
	{"@tcp(", regexp.MustCompile(`\w:([^\s:/"']+)@tcp\(`)},
	{"PRIVATE KEY", regexp.MustCompile(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z))`)},
	{"Bearer ", regexp.MustCompile(`Bearer ([\w.~+/=-]{12,})`)},
	{"Basic ", regexp.MustCompile(`: Basic ([\w+/=]{8,})`)},
	{"eyJ", regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`)},
	{"gh", regexp.MustCompile(`\b(gh[pousr]_\w{30,})`)},
	{"pat", regexp.MustCompile(`\b((?:github_pat_|glpat-)[\w-]{20,})`)},
	{"xox", regexp.MustCompile(`\b(xox[abprs]-[\w-]{10,})`)},
	{"hooks.slack.com", regexp.MustCompile(`hooks\.slack\.com/services/([\w/]+)`)},
	{"AKIA", regexp.MustCompile(`\b(AKIA[A-Z0-9]{16})\b`)},
}

// spans finds the secrets inside text, which may be YAML, JSON, a command, a
// properties file or a URL. They are in order and do not overlap.
func spans(text string) []span {
	var found []span
	for _, p := range patterns {
		if !strings.Contains(text, p.hint) {
			continue
		}
		for _, m := range p.pattern.FindAllStringSubmatchIndex(text, -1) {
			if secret.hides(text[m[2]:m[3]]) {
				found = append(found, span{m[2], m[3]})
			}
		}
	}
	found = append(found, assigned(text)...)
	slices.SortFunc(found, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var merged []span
	for _, s := range found {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

func isKeyByte(c byte) bool {
	return c == '_' || c == '-' || c == '.' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// assigned finds the values of password-like keys: key: value, key=value and
// --key value, and also a value that goes with a password-like name.
func assigned(text string) []span {
	var (
		found []span
		// named is the secrecy that the key before gave to the next "value".
		named secrecy
		// unnamed is a "value" whose name may come next.
		unnamed span
	)
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && isKeyByte(text[i]) {
			i++
		}
		if start == i {
			i++
			continue
		}
		key := text[start:i]
		at, separator := valueStart(text, i, key)
		if separator == 0 {
			continue
		}
		level, paired, pending := secrecyOf(key), named, unnamed
		named, unnamed = public, span{}
		if level == public && key != "name" && key != "value" {
			continue
		}
		value := valueSpan(text, start, at, separator, level != public || paired != public)
		content := text[value.start:value.end]
		switch {
		case key == "name":
			named = secrecyOf(content)
			if named.hides(text[pending.start:pending.end]) && !strings.ContainsAny(text[min(pending.end, start):start], "-{") {
				found, named = append(found, pending), public
			}
			continue
		case key == "value" && paired == public:
			unnamed = value
			continue
		case key == "value":
			level = paired
		case content == "":
			named = level
		}
		if level.hides(content) {
			found, i = append(found, value), value.end
		}
	}
	return found
}

// valueStart returns where the value of the key that ends at i starts, and what parts them.
func valueStart(text string, i int, key string) (at int, separator byte) {
	rest := strings.TrimLeft(text[i:min(i+2, len(text))], `\"'`)
	at = min(i+2, len(text)) - len(rest)
	quoted := at > i
	for at < len(text) && text[at] == ' ' {
		at++
	}
	switch {
	case at == len(text):
		return 0, 0
	case text[at] == '=', text[at] == ':' && (quoted || at+1 == len(text) || strings.IndexByte(" \t\n", text[at+1]) >= 0):
		separator = text[at]
	case strings.HasPrefix(key, "--") && !quoted && at > i && text[at] != '-':
		return at, ' '
	default:
		return 0, 0
	}
	for at++; at < len(text) && (text[at] == ' ' || text[at] == '\t'); {
		at++
	}
	return at, separator
}

// valueSpan finds the value that starts at offset at, less its quotes. Unless it
// is wanted whole, it looks only a short way.
func valueSpan(text string, key, at int, separator byte, whole bool) span {
	const shortWay, indentation = 256, 256
	if !whole {
		text = text[:min(at+shortWay, len(text))]
	}
	rest := text[at:]
	until := func(skip int, stops string) span {
		if n := strings.IndexAny(rest[skip:], stops); n >= 0 {
			return span{at + skip, at + skip + n}
		}
		return span{at + skip, len(text)}
	}
	switch {
	case rest == "" || rest[0] == '{' && !strings.HasPrefix(rest, "{{") || rest[0] == '[':
		return span{at, at}
	case strings.HasPrefix(rest, `\"`):
		return until(2, "\\\n")
	case rest[0] == '"' || rest[0] == '\'':
		if end := row.QuoteEnd(rest); end > 0 {
			return span{at + 1, at + end - 1}
		}
		return until(1, "\n")
	}
	// A key that starts its line has the rest of the line, as in YAML.
	before := text[max(key-indentation, 0):key]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	if strings.Trim(before, " \t-\"'") != "" || separator == ' ' || separator == '=' && !strings.Contains(text[max(key-indentation, 0):min(at+shortWay, len(text))], "\n") {
		if strings.HasPrefix(rest, "${") || strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "$(") {
			return span{at, at}
		}
		return until(0, " \t\n&,;\"'}")
	}
	line := until(0, "\n")
	if (row.Entry{Key: "k", Value: text[line.start:line.end]}).OpensText() {
		return textBlock(text, line.end, len(before))
	}
	value, _, _ := strings.Cut(text[line.start:line.end], " #")
	if strings.HasPrefix(value, "#") {
		value = ""
	}
	return span{at, at + len(strings.TrimRight(value, " \t\r"))}
}

// textBlock finds the lines after offset from that are indented past owner.
func textBlock(text string, from, owner int) span {
	block, offset := span{from, from}, from
	for line := range strings.Lines(text[from:]) {
		if content := strings.TrimSpace(line); content != "" {
			indent := strings.Index(line, content)
			if indent <= owner {
				break
			}
			if block.start == from {
				block.start = offset + indent
			}
			block.end = offset + indent + len(content)
		}
		offset += len(line)
	}
	return block
}
