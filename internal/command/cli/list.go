package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/properties/suite"
	"github.com/settle/settle/sim/cluster"
)

// listed is one thing that a flag or a report can name.
type listed struct {
	Name     string `json:"name"`
	Operator string `json:"operator,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Upstream bool   `json:"upstream,omitempty"`
	Summary  string `json:"summary"`
}

func (a *app) listCommand() *cobra.Command {
	topics := []string{"operators", "defects", "profiles", "properties"}
	cmd := &cobra.Command{
		Use:   "list [" + strings.Join(topics, "|") + "]",
		Short: "List the reference operators, their defects, the profiles and the properties",
		Example: `  settle list
  settle list defects --json`,
		ValidArgs: topics,
	}
	asJSON := cmd.Flags().Bool("json", false, jsonUsage)
	cmd.RunE = func(_ *cobra.Command, chosen []string) error {
		if len(chosen) == 0 {
			chosen = topics
		}
		all, lists := everything(), map[string][]listed{}
		for _, topic := range chosen {
			if err := checkName("list", topic, topics); err != nil {
				return err
			}
			lists[topic] = all[topic]
		}
		if *asJSON {
			return a.printJSON(lists)
		}
		var tables []string
		for _, topic := range chosen {
			tables = append(tables, table(topic, lists[topic]))
		}
		_, err := fmt.Fprint(a.stdout, strings.Join(tables, "\n"))
		return err
	}
	return cmd
}

func everything() map[string][]listed {
	all := map[string][]listed{}
	for _, o := range catalogue.Operators() {
		all["operators"] = append(all["operators"], listed{Name: o.Name, Kind: o.Kind, Summary: o.Summary})
		for _, d := range o.Defects {
			all["defects"] = append(all["defects"], listed{Name: d.Name, Operator: o.Name, Upstream: d.Upstream, Summary: d.Summary})
		}
	}
	for _, p := range cluster.Profiles() {
		all["profiles"] = append(all["profiles"], listed{Name: p.Name, Summary: p.Summary})
	}
	for _, p := range suite.Properties() {
		all["properties"] = append(all["properties"], listed{Name: string(p), Summary: p.Meaning()})
	}
	return all
}

func table(topic string, items []listed) string {
	rows := strings.ToUpper(topic) + "\n"
	for _, item := range items {
		if rows += "  " + item.Name + "\t"; item.Upstream {
			item.Operator += ", upstream"
		}
		if of := item.Kind + item.Operator; of != "" {
			rows += of + "\t"
		}
		rows += item.Summary + "\n"
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = w.Write([]byte(rows)) // a Builder takes everything
	_ = w.Flush()
	return text.String()
}
