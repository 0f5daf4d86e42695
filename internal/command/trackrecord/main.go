// Command trackrecord measures how the default search does on the reference operators, beside that of the release.
// Run from the repository's root, it writes docs/defects.md and the shrunk cases in testdata/defects.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/settle/settle/internal/input/catalogue"
)

// correct stands in a row's Defect for none.
const correct = "correct"

var (
	seeds    = flag.Int("seeds", 3, "how many seeds to search for each defect with")
	patience = flag.Duration("release-limit", 12*time.Second, "processor time after which the release's search for a defect is stopped; it only has to pass the median")
	only     = flag.String("only", "*/*", "patterns, with commas between, for the OPERATOR/DEFECT or OPERATOR/"+correct+" to measure; the rest is taken from the progress folder")
	progress = flag.String("progress", filepath.Join("out", "track-record"), "folder of measurements so far; remove it to measure afresh")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "settle-probes-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	p, err := buildProbes(dir)
	if err == nil {
		err = os.MkdirAll(*progress, 0o755)
	}
	var rows []*row
	for _, operator := range catalogue.Operators() {
		names := []string{correct}
		for _, defect := range operator.Defects {
			names = append(names, defect.Name)
		}
		for _, name := range names {
			r := &row{Operator: operator.Name, Defect: name}
			if rows = append(rows, r); err == nil {
				err = r.complete(operator, p)
			}
		}
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("docs", "defects.md"), []byte(page(rows)), 0o644)
}

// complete reads what has been measured of r, and measures the rest if that is wanted.
func (r *row) complete(operator catalogue.Operator, p probes) error {
	file := filepath.Join(*progress, r.Operator+"-"+r.Defect+".json")
	if data, err := os.ReadFile(file); err == nil {
		if err := json.Unmarshal(data, r); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	for pattern := range strings.SplitSeq(*only, ",") {
		if wanted, _ := path.Match(pattern, r.Operator+"/"+r.Defect); !wanted {
			continue
		}
		if err := r.measure(operator, p); err != nil {
			return fmt.Errorf("%s/%s: %w", r.Operator, r.Defect, err)
		}
		data, _ := json.Marshal(r) // plain data always encodes
		fmt.Printf("%s\n", data)
		return os.WriteFile(file, data, 0o644)
	}
	return nil
}
