package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// checkName returns an error with a suggestion unless name is one of the choices.
func checkName(what, name string, choices []string) error {
	if slices.Contains(choices, name) {
		return nil
	}
	return fmt.Errorf("unknown %s %q: %schoose from %s", what, name, suggestion(name, choices), strings.Join(choices, ", "))
}

// suggestion matches any word as cobra matches a mistyped command.
func suggestion(word string, choices []string) string {
	menu := &cobra.Command{SuggestionsMinimumDistance: max(2, len(word)/4)}
	for _, choice := range choices {
		menu.AddCommand(&cobra.Command{Use: choice, Run: func(*cobra.Command, []string) {}})
	}
	if near := menu.SuggestionsFor(word); len(near) > 0 && word != "" {
		return fmt.Sprintf("did you mean %s? Otherwise ", strings.Join(near, " or "))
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
