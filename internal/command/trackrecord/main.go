// Command trackrecord measures how the search does on each defect of the
// reference operators. Run from the repository's root, it writes
// docs/track-record.md and the shrunk cases in testdata/defects.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"

	"github.com/settle/settle/internal/input/catalogue"
)

func main() {
	seeds := flag.Int("seeds", 3, "how many seeds to search with")
	limit := flag.Int("cases", 400, "generated cases after which a search gives up")
	only := flag.String("only", "*/*", "a pattern for the OPERATOR/DEFECT to measure; the rest is taken from the progress folder")
	progress := flag.String("progress", filepath.Join("out", "track-record"), "folder of measurements so far; remove it to measure afresh")
	flag.Parse()
	if err := run(*seeds, *limit, *only, *progress); err != nil {
		log.Fatal(err)
	}
}

func run(seeds, limit int, only, progress string) error {
	if err := os.MkdirAll(progress, 0o755); err != nil {
		return err
	}
	var rows []*row
	for _, operator := range catalogue.Operators() {
		for _, defect := range operator.Defects {
			r := &row{Operator: operator.Name, Defect: defect.Name}
			file := filepath.Join(progress, r.Operator+"-"+r.Defect+".json")
			if data, err := os.ReadFile(file); err == nil {
				if err := json.Unmarshal(data, r); err != nil {
					return fmt.Errorf("%s: %w", file, err)
				}
			}
			if wanted, _ := path.Match(only, r.Operator+"/"+r.Defect); wanted && len(r.Cases) < seeds {
				if err := r.measure(operator, seeds, limit); err != nil {
					return fmt.Errorf("%s/%s: %w", r.Operator, r.Defect, err)
				}
				data, _ := json.Marshal(r) // plain data always encodes
				if err := os.WriteFile(file, data, 0o644); err != nil {
					return err
				}
				fmt.Printf("%s\n", data)
			}
			rows = append(rows, r)
		}
	}
	return os.WriteFile(filepath.Join("docs", "track-record.md"), []byte(page(rows)), 0o644)
}
