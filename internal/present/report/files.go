package report

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode"
)

// Files are the reports of a campaign, by their names.
var Files = map[string]func(*Outcome) ([]byte, error){
	"report.json": (*Outcome).JSON, "report.html": (*Outcome).HTML, "report.md": (*Outcome).Markdown, "junit.xml": (*Outcome).JUnit,
}

// signature matches how each kind of report starts, in every release.
var signature = regexp.MustCompile(`(?s)^(?:` +
	`\{\n  "verdict": "\w+",\n.*\n  "traceHash": |` +
	`<!doctype html>.*<title>settle: (?:pass|fail|inconclusive) · |` +
	`# settle: (?:pass|fail|inconclusive)\n\n` + "```|" +
	`<\?xml .*<testcase classname="settle" name="search")`)

// IsReport reports whether a file that starts so is one of settle's reports.
func IsReport(start []byte) bool { return signature.Match(start) }

// escapeControls spells out, as JSON does, the characters that would command a terminal or reorder the text around them.
func escapeControls(data []byte) []byte {
	isControl := func(r rune) bool {
		return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
	}
	if !bytes.ContainsFunc(data, isControl) {
		return data
	}
	var escaped bytes.Buffer
	for _, r := range string(data) {
		if isControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.Bytes()
}
