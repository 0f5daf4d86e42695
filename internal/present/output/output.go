// Package output is the way out for all that settle prints or stores. It hides
// secrets, and keeps settle from replacing files that it did not write.
package output

import (
	"io"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/internal/input/subject"
	"github.com/settle/settle/scenarios"
)

// Secrets are those in the user's own files. A saved scenario has placeholders for
// them, and gets them back from the same files when it runs. Nil stands for none.
type Secrets = secrets.Inputs

// SecretsOf finds the secrets in the samples and manifests of s, which may be nil, and in cases.
func SecretsOf(s *subject.Subject, cases ...scenarios.Scenario) *Secrets {
	var all []scenarios.Scenario
	if s != nil {
		groups := [][]*unstructured.Unstructured{s.Installed}
		for _, sample := range s.Starts {
			groups = append(groups, sample.Objects)
		}
		for _, objects := range groups {
			all = append(all, s.Creation(objects))
		}
	}
	return secrets.LearnInputs(func(visit secrets.Visit) {
		for _, c := range append(all, cases...) {
			edited(c, visit)
		}
	})
}

func edited(c scenarios.Scenario, visit secrets.Visit) scenarios.Scenario {
	c = c.DeepCopy()
	c.EditValues(visit)
	return c
}

// Safe returns a copy of value that may be shown to anyone. Every string in it is hidden, whatever its field, except
// those of a named type, which are settle's own constants, and those under the tag output:"verbatim".
// A scenario loses only the secrets of own, so that Restored can undo that.
func Safe[T any](own *Secrets, value T) T {
	r := rewriter{text: secrets.Hide}
	if own.Any() {
		r.scenario = own.Conceal
	}
	// A secret that one field gives away by its key may stand alone in an earlier one.
	return rewrite(rewriter{text: secrets.Hide}, rewrite(r, value))
}

// Restored returns a copy of value whose scenarios have the secrets of own again.
func Restored[T any](own *Secrets, value T) T {
	if !own.Any() {
		return value
	}
	return rewrite(rewriter{scenario: own.Reveal}, value)
}

// IsConcealed reports whether c has a placeholder for a secret of own.
func IsConcealed(own *Secrets, c scenarios.Scenario) bool {
	return own.Any() && !reflect.DeepEqual(Restored(own, c), c.DeepCopy())
}

// Writer hides the secrets in each write to w. A write should be a whole message.
func Writer(w io.Writer) io.Writer { return writer{w} }

type writer struct{ to io.Writer }

func (w writer) Write(data []byte) (int, error) {
	if _, err := io.WriteString(w.to, secrets.Hide(string(data))); err != nil {
		return 0, err
	}
	return len(data), nil
}
