package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/settle/settle/internal/base/suggest"
)

// checkName returns an error with a suggestion unless name is one of the choices.
func checkName(what, name string, choices []string) error {
	if slices.Contains(choices, name) {
		return nil
	}
	return fmt.Errorf("unknown %s %q: %schoose from %s", what, name, suggestion(name, choices), strings.Join(choices, ", "))
}

func suggestion(word string, choices []string) string {
	if near := suggest.Nearest(word, choices); near != "" {
		return fmt.Sprintf("did you mean %s? Otherwise ", near)
	}
	return ""
}

func flagError(cmd *cobra.Command, err error) error {
	hint := ""
	if unknown := (*pflag.NotExistError)(nil); errors.As(err, &unknown) {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		hint = suggestion("--"+unknown.GetSpecifiedName(), names)
	}
	return fmt.Errorf("%w: %ssee %q", err, hint, cmd.CommandPath()+" --help")
}
