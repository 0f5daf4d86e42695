package cli

import (
	"slices"

	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/scenarios"
)

// secretsOf finds the secrets in what the flags give s, and then in cases. A campaign
// goes by the same files in the same order, so the placeholders in its findings fit.
func (r *reader) secretsOf(s *subject.Subject, cases ...scenarios.Scenario) *output.Secrets {
	return output.SecretsOf(s, slices.Concat(r.reported, cases)...)
}

// restoreSecrets puts the samples' secrets back into saved findings, and returns all that the inputs then hold.
func (r *reader) restoreSecrets(inputs []input) *output.Secrets {
	var cases []scenarios.Scenario
	own := map[*subject.Subject]*output.Secrets{}
	for i, in := range inputs {
		if own[in.subject] == nil {
			own[in.subject] = r.secretsOf(in.subject)
		}
		inputs[i].Scenario = output.Restored(own[in.subject], in.Scenario)
		cases = append(cases, inputs[i].Scenario)
	}
	return r.secretsOf(r.chosen(), cases...)
}

// commandFlags are those whose value is a line for a shell, which may hold a secret.
var commandFlags = []string{"--exec", "--exec-previous", "--main", "--main-previous"}

// restoreCommands undoes safeWords.
func (t *target) restoreCommands() {
	for _, name := range commandFlags {
		if f := t.flags.Lookup(name[2:]); f != nil && f.Changed {
			_ = f.Value.Set(output.RestoredCommand(f.Value.String())) // it is a string
		}
	}
}

// safeWords returns a command line of settle's that may be shown.
func safeWords(words []string) []string {
	words = slices.Clone(words)
	for i := 1; i < len(words); i++ {
		if slices.Contains(commandFlags, words[i-1]) {
			words[i] = output.SafeCommand(words[i])
		}
	}
	return words
}
