package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// formsOf returns the ways in which programs write a value into logs, errors and objects.
func formsOf(value string) (forms []form) {
	add := func(word bool, texts ...string) {
		for _, text := range texts {
			if !slices.ContainsFunc(forms, func(f form) bool { return f.text == text }) {
				forms = append(forms, form{text: text, word: word})
			}
		}
	}
	trimmed := strings.TrimSpace(value)
	word := isWord(trimmed)
	add(word, trimmed, quoted(trimmed), base64.StdEncoding.EncodeToString([]byte(value)))
	// A whole file is found by its lines and pieces.
	const longest = 4 << 10
	if len(trimmed) < shortest || len(trimmed) > longest {
		return forms
	}
	inJSON, _ := json.Marshal(trimmed) // a string always encodes
	_, inURL, _ := strings.Cut(url.UserPassword("", trimmed).String(), ":")
	add(word, quoted(quoted(trimmed)), string(inJSON[1:len(inJSON)-1]), quoted(string(inJSON[1:len(inJSON)-1])), asciiQuoted(trimmed),
		inURL, url.QueryEscape(trimmed), url.PathEscape(trimmed), html.EscapeString(trimmed))
	// Go prints a Secret's data as decimal bytes, or with %x or %#v.
	add(true, strings.Trim(fmt.Sprintf("%d", []byte(trimmed)), "[]"), hex.EncodeToString([]byte(trimmed)),
		strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%#v", []byte(trimmed)), "[]byte{"), "}"))
	// Inside longer base64, such as that of user:password, the value starts at one of three offsets, and shares its edges.
	for offset := 0; offset < 3 && len(trimmed) >= block; offset++ {
		data := append(make([]byte, offset), trimmed...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			add(false, encoding.EncodeToString(data)[(offset*8+5)/6:len(data)*8/6])
		}
	}
	return forms
}

func quoted(text string) string {
	text = strconv.Quote(text)
	return text[1 : len(text)-1]
}

func asciiQuoted(text string) string {
	text = strconv.QuoteToASCII(text)
	return text[1 : len(text)-1]
}

// partsOf returns what a program may take out of a value that is a file: its lines, and the secrets in it.
func partsOf(value string) (parts []string) {
	for _, s := range merge(spans(value)) {
		if part := value[s.start:s.end]; isWorthHiding(part) {
			parts = append(parts, part)
		}
	}
	const mostLines = 1000
	if lines := strings.Split(strings.TrimSpace(value), "\n"); len(lines) > 1 {
		for _, line := range lines[:min(len(lines), mostLines)] {
			if line = strings.TrimSpace(line); len(line) >= block && !isWord(line) && !strings.HasSuffix(line, ":") {
				parts = append(parts, line)
			}
		}
	}
	return parts
}
