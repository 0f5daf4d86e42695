package report

import (
	"encoding/xml"
	"strings"

	"github.com/settle/settle/internal/verdict/result"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit renders one test for the search, which errs if it was inconclusive,
// one that fails for each finding, and one that is skipped for each known one.
func (o *Outcome) JUnit() ([]byte, error) {
	search := junitCase{Class: "settle", Name: "search", Output: Remarks(o.Summary) + Totals(o.Summary)}
	suite := junitSuite{Name: Plain(o.Title), Failures: len(o.Findings), Skipped: len(o.Known)}
	if o.Verdict == result.Inconclusive {
		search.Error, suite.Errors = &junitMessage{Message: "inconclusive", Text: strings.Join(inconclusive(o.Summary), "\n")}, 1
	}
	suite.Cases = append(suite.Cases, search)
	for _, e := range o.Findings {
		suite.Cases = append(suite.Cases, junitCase{Class: e.Operator, Name: e.ID, Failure: &junitMessage{Headline(e.Finding), e.text()}})
	}
	for _, e := range o.Known {
		suite.Cases = append(suite.Cases, junitCase{Class: e.Operator, Name: e.ID, Skipped: &junitMessage{Message: "known: " + Headline(e.Finding)}})
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	return escapeControls([]byte(xml.Header + string(data) + "\n")), err
}
