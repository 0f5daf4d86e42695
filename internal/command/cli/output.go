package cli

import (
	"os"
	"regexp"

	"golang.org/x/term"

	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/result"
)

var statuses = map[result.Verdict]int{result.Pass: exitHeld, result.Fail: exitFailed, result.Inconclusive: exitInconclusive}

var colours = map[*regexp.Regexp]string{
	regexp.MustCompile(`(?m)^(FAIL\b|fail:)`): "1;31",
	regexp.MustCompile(`(?m)^pass:`):          "1;32",
	regexp.MustCompile(`(?m)^inconclusive:`):  "1;33",
}

func isTerminal(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// conclude prints an outcome, as JSON or as text, and sets the exit status. The text must come from what output.Safe has returned.
func (a *app) conclude(verdict result.Verdict, asJSON bool, object any, text string) error {
	a.stopServers() // first, since writing to a closed pipe ends the process
	a.status = statuses[verdict]
	if asJSON {
		return a.printJSON(object)
	}
	if isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" {
		for words, colour := range colours {
			text = words.ReplaceAllString(text, "\x1b["+colour+"m${0}\x1b[0m")
		}
	}
	_, err := os.Stdout.WriteString(text)
	return err
}

func (a *app) printJSON(object any) error {
	data, err := report.JSON(output.Safe(nil, object))
	if err == nil {
		_, err = os.Stdout.Write(data)
	}
	return err
}
