package external

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// symptom is a known obstacle: the words by which it shows, and what to do about it.
type symptom struct {
	words  *regexp.Regexp
	advise func(match []string) []string
}

func say(lines ...string) func([]string) []string { return func([]string) []string { return lines } }

const addToSettings = "Add to the settings file:"

var (
	denial      = regexp.MustCompile(`User \\?"system:serviceaccount:[^"]+" cannot(?: \w+ resource \\?"[\w/]+\\?")?`)
	quietPeriod = regexp.MustCompile(`needs a quiet period of (\w+)`)
)

var symptoms = []symptom{{
	regexp.MustCompile(`(?s)/pods/[^/]+/exec with the command (.*)`), func(m []string) []string {
		return []string{addToSettings, "application:", "  exec:", "  - command: " + strconv.Quote(m[1]), `    stdout: ""`}
	},
}, {
	regexp.MustCompile(`/pods/[^/]+/log$`), say(addToSettings, "application:", "  logs:", `  - stdout: ""`),
}, {
	regexp.MustCompile(`call to CONNECT (\S+)`), func(m []string) []string {
		return []string{"A binary's call over TLS can only be refused, whereas under --main it can be answered. If the operator copes with that, add to the settings file:",
			"application:", "  http:", "  - host: " + strconv.Quote(m[1]), "    status: 503"}
	},
}, {
	regexp.MustCompile(`call to tcp[46]?://\S*?(?::(\d+))?(?:\s|$)`), func(m []string) []string {
		return []string{"Run the operator with --main, and write a program that stands in for that server, as docs/application.md shows. " + addToSettings,
			"application:", "  tcp:", "  - ports: [" + cmp.Or(m[1], "PORT") + "]", "    program: python3 standin.py"}
	},
}, {
	regexp.MustCompile(`call to ([A-Z]+) [^/\s]+(\S*)`), func(m []string) []string {
		return []string{addToSettings, "application:", "  http:", "  - method: " + m[1], "    path: " + strconv.Quote(m[2]), `    body: "{}"`}
	},
}, {
	quietPeriod, func(m []string) []string { return []string{addToSettings, "wait: {quiet: " + m[1] + "}"} },
}, {
	regexp.MustCompile(`call to the program `), say("A main package cannot start programs in virtual time. Build the operator, and run it with --exec."),
}, {
	regexp.MustCompile(`no server of the operator's has that path`), say("Pass it the arguments or variables that turn its webhooks on, after the folder in main or under env."),
}, {
	regexp.MustCompile(`its own webhook`), say(
		"Have it serve webhooks on $SETTLE_WEBHOOK_PORT with the certificate in $SETTLE_WEBHOOK_CERTS. If its port is fixed, add to the settings file:",
		"webhookPort: 9443"),
}, {
	regexp.MustCompile(`(\S*\d+): bind: address already in use`), func(m []string) []string {
		return []string{"Something else listens on " + m[1] + ". Give each process its own ports, in single quotes, with flags such as:",
			"--metrics-bind-address=0 --health-probe-bind-address=127.0.0.1:$SETTLE_PORT_1 --webhook-port=$SETTLE_WEBHOOK_PORT"}
	},
}, {
	regexp.MustCompile(`no matches for kind \\?"(\w+)\\?" in version \\?"([^"\\]+)|(?:CRD|[cC]ustom[rR]esource[dD]efinition)\S* \\?"?([a-z0-9]+(?:\.[a-z0-9-]+)+).*(?i:not (?:found|exist|installed|ready|established)|missing)`), func(m []string) []string {
		return []string{fmt.Sprintf("The CRD of %s is missing. Name its file:", strings.TrimSpace(m[1]+" "+m[2]+m[3])), "--crd FILE"}
	},
}, {
	denial, say(
		"Add the permission to its role. To test it with every permission, add to the settings file:", "admin: true"),
}, {
	regexp.MustCompile(`unable to find leader election namespace|unable to load in-cluster configuration|/var/run/secrets/kubernetes.io`), say(
		"It looks for the files of a Pod. Pass the flags that it has for running outside a cluster, such as:", "--leader-elect=false"),
}, {
	regexp.MustCompile(`tls\.(crt|key): no such file`), say("Point it at the certificate made for it, with a flag such as:", "--webhook-cert-path=$SETTLE_WEBHOOK_CERTS"),
}, {
	regexp.MustCompile(`\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b.{0,40}(?i:not set|must be set|unset|is required|is empty|missing|not defined|not found)|(?i:missing|unset|KeyError|variable).{0,30}?\b([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b`),
	func(m []string) []string {
		return []string{"Give its rendered manifests with --install, or add to the settings file:", "env:", "  " + m[1] + m[2] + ": VALUE"}
	},
}, {
	regexp.MustCompile(`exit status 12[67]`), say("The shell cannot run the command. Paths in a settings file start from its folder."),
}, {
	regexp.MustCompile(`has watched nothing after \S+:`), say("If it is only slow to start, add to the settings file:", "wait: {start: 2m}"),
}, {
	regexp.MustCompile(`the operator exited`), say("If it lacks a variable, give its rendered manifests with --install, or add to the settings file:", "env:", "  NAME: VALUE"),
}, {
	regexp.MustCompile(`readiness gate|is not ready`), say(
		"If the application has a part in that, model it under application.actors. If the resource is healthy as it is, say what healthy means:",
		`ready: self.status.conditions.exists(c, c.type == "Ready" && c.status == "True")`),
}}

// advice returns a sentence about an obstacle and then the lines to paste, or nothing.
func advice(obstacle string) []string {
	for _, s := range symptoms {
		if match := s.words.FindStringSubmatch(obstacle); match != nil {
			return s.advise(match)
		}
	}
	return nil
}
