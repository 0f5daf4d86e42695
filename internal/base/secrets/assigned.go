package secrets

import (
	"regexp"
	"strings"
)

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
		if end := closingQuote(rest); end > 0 {
			return span{at + 1, at + end}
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
	if blockHeader.MatchString(text[line.start:line.end]) {
		return textBlock(text, line.end, len(before))
	}
	value, _, _ := strings.Cut(text[line.start:line.end], " #")
	if strings.HasPrefix(value, "#") {
		value = ""
	}
	return span{at, at + len(strings.TrimRight(value, " \t\r"))}
}

// closingQuote returns the offset of the quote that matches the one at the start of text, or 0.
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		if text[0] == '"' && text[i] == '\\' || text[0] == '\'' && strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == text[0] {
			return i
		}
	}
	return 0
}

var blockHeader = regexp.MustCompile(`^[|>][+\-1-9]{0,2}(\s+#.*)?$`)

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
