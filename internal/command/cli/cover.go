package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/base/coverage"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
)

// coverFile is the value of --coverprofile.
type coverFile struct{ name string }

func coverFlag(cmd *cobra.Command) *coverFile {
	c := &coverFile{}
	cmd.Flags().StringVar(&c.name, "coverprofile", "", "write the statement coverage of an operator under --main to this `file`, for go tool cover")
	return c
}

func (c *coverFile) check() error {
	if err := output.CheckReplaceable(c.name, coverage.IsProfile); err != nil {
		return fmt.Errorf("--coverprofile: %w", err)
	}
	return nil
}

func (c *coverFile) write(profiles ...coverage.Profile) error {
	if c.name == "" {
		return nil
	}
	if !slices.ContainsFunc(profiles, func(p coverage.Profile) bool { return len(p.Blocks) > 0 }) {
		return errors.New("--coverprofile: no statement was counted: that takes an operator under --main, and a healthy sample")
	}
	return output.WriteFile(c.name, coverage.Text(profiles...))
}

// writeOf takes an outcome, which may be nil, with the error that came with it.
func (c *coverFile) writeOf(outcome *report.Outcome, err error) error {
	if outcome == nil || outcome.Cases == 0 {
		return err // the outcome says why nothing ran
	}
	var profiles []coverage.Profile
	for _, operator := range outcome.Coverage {
		profiles = append(profiles, operator.Profile)
	}
	return errors.Join(err, c.write(profiles...))
}
