package paste

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/scenarios/internal/row"
)

const askForYAML = "ask for the output of kubectl get KIND NAME -o yaml"

// lookalikes are what reports hold in place of a manifest, the most telling first.
var lookalikes = []struct {
	name, advice string
	// hints spare most lines the pattern.
	hints   []string
	pattern *regexp.Regexp
}{
	{"kubectl describe output", askForYAML, []string{"Version:", "Namespace:", "Reason"},
		regexp.MustCompile(`^\s*(?:API Version:\s+\S+$|Namespace:\s{2,}\S+$|Type\s+Reason\s+Age\s+From)`)},
	{"Terraform (HCL)", askForYAML, []string{"resource ", "module ", "provider "},
		regexp.MustCompile(`^\s*(?:resource|module|provider) "[\w-]+".*\{`)},
	{"Jsonnet", "render it with jsonnet and import the result", []string{"local ", "+:", "::"},
		regexp.MustCompile(`^\s*(?:local \w+(?:\(.*\))? = |\w+\+::? [\[{]|\w+:: )`)},
	{"a Helm command", "render the chart with helm template and import the result", []string{"helm "},
		regexp.MustCompile(`\bhelm (?:install|upgrade|template) +[\w-]`)},
	{"an install command", "save the files that it names and import them; nothing is fetched", []string{"kubectl ", "oc ", "kustomize "},
		regexp.MustCompile(`\b(?:(?:kubectl|oc) (?:apply|create) .*-[fk] +[^\s-]|kustomize build )`)},
	{"a link to an attachment", "download it and import that; nothing is fetched", []string{"://"},
		regexp.MustCompile(`https?://(?:\S+/files/\d+/|gist\.|pastebin\.|[^\s#]+\.(?:ya?ml|txt|zip|tgz|gz)(?:[\s)>]|$))`)},
	{"a screenshot", "ask for the text", []string{"![", "<img"},
		regexp.MustCompile(`!\[[^\]]*\]\(|<img `)},
	{"logs", askForYAML, []string{"INFO", "WARN", "ERROR", "DEBUG", `"level"`, "level=", ".go:"},
		regexp.MustCompile(`(?:^|\s)(?:INFO|WARN|ERROR|DEBUG)\s|"level":|\blevel=\w|^[IWEF]\d{4} \d\d:`)},
}

// Identify says what rows hold, given that it is no manifest, and what to do
// about the first of those things.
func Identify(rows []row.Row) (things []string, advice string) {
	for _, l := range lookalikes {
		at := slices.IndexFunc(rows, func(r row.Row) bool {
			return slices.ContainsFunc(l.hints, func(hint string) bool { return strings.Contains(r.Text, hint) }) && l.pattern.MatchString(r.Text)
		})
		if at >= 0 {
			if things = append(things, fmt.Sprintf("%s (line %d)", l.name, rows[at].Line)); advice == "" {
				advice = l.advice
			}
		}
	}
	if advice == "" {
		advice = askForYAML
	}
	return things, advice
}
