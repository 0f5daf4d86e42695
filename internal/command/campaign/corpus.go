package campaign

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle/settle/internal/base/bounded"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/verdict/play"
	"github.com/settle/settle/scenarios"
)

// maxInherited bounds the passing cases that a campaign takes from an earlier one.
const maxInherited = 1000

// corpusFile is where in a folder the named campaign keeps one file of its corpus.
func corpusFile(name, file string) string { return filepath.Join(corpusFolder, FileName(name), file) }

// readCorpus returns an earlier campaign's findings as they were, and its other cases with new schedules.
func readCorpus(config Config) (findings, others []given, notes []string, err error) {
	if config.Corpus == "" {
		return nil, nil, nil, nil
	}
	seen := map[string]bool{}
	err = filepath.WalkDir(config.Corpus+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" || filepath.Base(filepath.Dir(path)) != FileName(config.Name) || seen[entry.Name()] {
			return err
		}
		seen[entry.Name()] = true
		data, err := bounded.ReadFile(path)
		if err != nil {
			return err
		}
		// A campaign rewrites and removes the files that it names, so a user's gets a copy.
		name := entry.Name()
		if !ownName.MatchString(name) {
			name = digest(name) + ".yaml"
		}
		switch c, err := scenarios.Parse(path, data); {
		case err != nil:
			notes = append(notes, fmt.Sprintf("left out of the corpus: %v", err))
		case c.Description != "":
			c.Description = ""
			findings = append(findings, given{c, name})
		default:
			c.Seed = (c.Seed + config.Seed + 1) % (1 << 32)
			others = append(others, given{c, name})
		}
		return nil
	})
	if len(seen) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil, nil, []string{fmt.Sprintf("%s holds no corpus of %s yet", config.Corpus, config.Name)}, nil
	}
	// Each seed begins elsewhere, so that short campaigns get to all in time.
	order := func(g given) string { return digest([]any{config.Seed, g.File}) }
	slices.SortFunc(others, func(a, b given) int { return strings.Compare(order(a), order(b)) })
	return findings, others[:min(len(others), maxInherited)], notes, err
}

// inherit copies this shard's part of the earlier corpus, which stays until it has run and shown nothing new.
func (f *folder) inherit(p *plan) error {
	for number := f.Shard.Index; p.Obstacle == "" && number < stride*len(p.Given); number += f.Shard.Count {
		if g, _ := p.at(number); g != nil && g.File != "" {
			if err := f.addToCorpus(g.File, g.Scenario); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *folder) addToCorpus(file string, c scenarios.Scenario) error {
	data, err := c.Marshal()
	if err != nil {
		return err
	}
	return f.write(corpusFile(f.Name, file), data)
}

// reach is what a campaign's cases have touched.
type reach struct {
	leaves            map[string]fieldpath.Path
	fields, sequences map[string]bool
}

func newReach(leaves []string) *reach {
	r := &reach{leaves: map[string]fieldpath.Path{}, fields: map[string]bool{}, sequences: map[string]bool{}}
	for _, leaf := range leaves {
		if path, err := fieldpath.Parse(leaf); err == nil {
			r.leaves[leaf] = path
		}
	}
	return r
}

// add takes in a record, and leaves in it only what is new.
func (r *reach) add(rec *record) {
	keepNew := func(items []string, seen map[string]bool) (fresh []string) {
		for _, item := range items {
			if !seen[item] {
				seen[item], fresh = true, append(fresh, item)
			}
		}
		return fresh
	}
	rec.Fields, rec.Sequences = keepNew(rec.Fields, r.fields), keepNew(rec.Sequences, r.sequences)
}

// edited returns the leaves whose values a case's edits change.
func (r *reach) edited(c scenarios.Scenario) (fields []string) {
	var paths []fieldpath.Path
	var applied []*unstructured.Unstructured
	for _, step := range c.Steps {
		if step.Apply == nil {
			continue
		}
		if i := slices.IndexFunc(applied, func(o *unstructured.Unstructured) bool { return play.Same(o, step.Apply) }); i >= 0 {
			for _, d := range slices.DeleteFunc(fieldpath.Diff(applied[i].Object, step.Apply.Object), fieldpath.Difference.IsReorder) {
				paths = append(paths, d.Path)
				for _, side := range []any{d.Old, d.New} {
					fieldpath.Walk(side, func(below fieldpath.Path, _ any) { paths = append(paths, slices.Concat(d.Path, below)) })
				}
			}
		}
		applied = slices.Insert(applied, 0, step.Apply)
	}
	for name, leaf := range r.leaves {
		if slices.ContainsFunc(paths, leaf.Covers) {
			fields = append(fields, name)
		}
	}
	slices.Sort(fields)
	return fields
}
