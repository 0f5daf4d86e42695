package play

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/scenarios"
)

// expect checks at rest, unless the step before chose to wait for a set time.
func (p *player) expect(want scenarios.Expect, index int) error {
	midway := index > 0 && p.unsettled && p.next.Interrupted
	if !midway && (p.unsettled || len(p.Checkpoints) == 0) {
		if err := p.settle(); err != nil {
			return err
		}
	}
	at := &p.next
	if !midway {
		at = p.Last()
	}
	unmet := func(path, format string, args ...any) {
		at.Unmet = append(at.Unmet, Unmet{path, fmt.Sprintf("step %d: %s %s ", index+1, want.Kind, want.Name) + fmt.Sprintf(format, args...)})
	}
	live, err := p.get(want.Ref)
	switch {
	case apierrors.IsNotFound(err):
		if !want.Absent {
			unmet("", "does not exist")
		}
		return nil
	case err != nil:
		return fmt.Errorf("step %d: %w", index+1, err)
	case want.Absent:
		unmet("", "still exists")
	}
	for _, text := range slices.Sorted(maps.Keys(want.Values)) {
		path, err := fieldpath.Parse(text)
		if err != nil {
			return fmt.Errorf("step %d: %w", index+1, err)
		}
		value, _ := path.Get(live.Object)
		got, _ := json.Marshal(value) // both are JSON values
		wanted, _ := json.Marshal(want.Values[text])
		if string(got) != string(wanted) {
			unmet(text, "has %s = %s, not %s", text, got, wanted)
		}
	}
	return nil
}
