package campaign

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/internal/verdict/explain"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/scenarios"
)

// finding is the smallest known case of one cause. It has failed at least twice.
type finding struct {
	Finding  *result.Finding    `json:"finding"`
	Scenario scenarios.Scenario `json:"scenario"`
	Timeline []result.Moment    `json:"timeline,omitempty"`
	// Origin is the case that it was shrunk from.
	Origin rank `json:"origin"`
	// Aliases are causes that shrinking turned into this one.
	Aliases []string `json:"aliases,omitempty"`
	// Passes counts the turns that it has had at being shrunk.
	Passes  int  `json:"passes,omitempty"`
	Minimal bool `json:"minimal,omitempty"`
	// Fatal marks one that costs a worker each time, and so is never run again.
	Fatal   bool   `json:"fatal,omitempty"`
	Envtest string `json:"envtest,omitempty"`
	// Old marks one that the operator's baseline shares.
	Old    bool           `json:"old,omitempty"`
	Source *report.Source `json:"source,omitempty"`
	// SecretsFrom are the words that a replay needs besides, to fill in the scenario's placeholders.
	SecretsFrom []string `json:"secretsFrom,omitempty" output:"verbatim"`
}

// rank orders cases: the smaller first, and then the earlier.
type rank struct {
	Steps  int `json:"steps"`
	Bytes  int `json:"bytes"`
	Number int `json:"number"`
}

func rankOf(c scenarios.Scenario, number int) rank {
	data, _ := json.Marshal(c) // plain data always encodes
	return rank{len(c.Steps) + len(c.Profiles), len(data), number}
}

func (r rank) less(other rank) bool {
	return cmp.Or(r.Steps-other.Steps, r.Bytes-other.Bytes, r.Number-other.Number) < 0
}

func newFinding(f *result.Finding, number int) *finding {
	found := &finding{Finding: f, Scenario: f.Scenario, Timeline: explain.Timeline(f.Trace, f.CycleStart), Origin: rankOf(f.Scenario, number), Fatal: f.Fatal, Source: report.SourceOf(f)}
	if f.Slow {
		found.Passes = maxTurns
	}
	return found
}

func (f *finding) rank() rank { return rankOf(f.Scenario, f.Origin.Number) }

// whole returns the finding with its scenario, which its JSON leaves out.
func (f *finding) whole() *result.Finding {
	whole := *f.Finding
	whole.Scenario = f.Scenario
	return &whole
}

// id names a finding of the named campaign in files and lists, alike on every night.
func (f *finding) id(name string) string { return f.Finding.ID(name) }

// yaml is the scenario as a file.
func (f *finding) yaml() ([]byte, error) {
	c := f.Scenario
	c.Description = f.Finding.Summary
	return c.Marshal()
}

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// FileName makes any text fit to be part of a file's name.
func FileName(text string) string {
	const longest = 100
	name := unsafeInName.ReplaceAllString(text, "_")
	if len(name) > longest {
		return name[:longest] + "-" + digest(text)[:8]
	}
	return name
}

func digest(value any) string {
	data, _ := json.Marshal(value) // plain data always encodes
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:6])
}
