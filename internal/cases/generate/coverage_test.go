package generate

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

var realCRDs = flag.String("crds", "", "a `folder` with NAME/crd.yaml and NAME/sample*.yaml of other projects, in place of the reference operators'")

func realConfigs(t testing.TB) map[string]Config {
	t.Helper()
	read := func(file string) string {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	root, crdFiles, sampleFiles := "../../../operator", "config/crd/*.yaml", "config/samples/*.yaml"
	if *realCRDs != "" {
		root, crdFiles, sampleFiles = *realCRDs, "crd.yaml", "sample*.yaml"
	}
	configs := map[string]Config{}
	projects, _ := filepath.Glob(filepath.Join(root, "*"))
	for _, project := range projects {
		crds, _ := filepath.Glob(filepath.Join(project, crdFiles))
		samples, _ := filepath.Glob(filepath.Join(project, sampleFiles))
		if own, _ := filepath.Glob(filepath.Join("testdata", filepath.Base(project)+".yaml")); len(own) > 0 {
			samples = own
		}
		if len(crds) == 0 || len(samples) == 0 {
			continue
		}
		config := Config{CRDs: decodeAll[apiextensionsv1.CustomResourceDefinition](t, read(crds[0]))}
		for _, sample := range samples {
			config.Samples = append(config.Samples, objectsIn(t, read(sample)))
		}
		configs[filepath.Base(project)] = config
	}
	if len(configs) == 0 {
		t.Fatalf("%s holds no CRD with a sample", root)
	}
	return configs
}

func TestRealCRDs(t *testing.T) {
	configs := realConfigs(t)
	for _, name := range sortedKeys(configs) {
		t.Run(name, func(t *testing.T) {
			g := mustNew(t, configs[name])
			k := g.kinds[0]
			var cases []Case
			var edits []transition
			for i, wanted := 0, scaled(400, 5000); len(edits) < wanted; i++ {
				cases = append(cases, g.Case(i).Example(i))
				edits = append(edits, transitions(cases[i])...)
				edits = edits[:min(len(edits), wanted)]
			}
			valid, touched, effects := 0, map[string]bool{}, map[Effect]int{}
			for _, e := range edits {
				if len(k.objections(e.now, e.old)) == 0 {
					valid++
				}
				effects[e.Effect]++
				for _, path := range e.Paths {
					for _, n := range k.root.descend(path) {
						for n.isElement() && n.parent.isLeaf() {
							n = n.parent
						}
						touched[n.path.String()] = true
					}
				}
			}
			leaves, skipped := g.Leaves(), g.Skipped()
			missed := slices.DeleteFunc(slices.Clone(leaves), func(leaf string) bool { return touched[leaf] })
			hit, usable := len(leaves)-len(missed), len(leaves)-len(skipped)
			t.Logf("%d edits in %d cases: %d valid, effects %v; touched %d of %d leaves (%.1f%%), of which %d are usable (%.1f%%)",
				len(edits), len(cases), valid, effects, hit, len(leaves), percentage(hit, len(leaves)), usable, percentage(hit, usable))
			if percentage(valid, len(edits)) < 95 {
				t.Errorf("only %d of %d edits are valid", valid, len(edits))
			}
			checkPods(t, g, cases)
			if *long {
				t.Logf("usable and untouched: %q", slices.DeleteFunc(missed, func(leaf string) bool { return slices.Contains(skipped, leaf) }))
				if percentage(hit, usable) < 90 {
					t.Errorf("only %d of %d usable leaves were touched", hit, usable)
				}
			}
		})
	}
}

func percentage(part, whole int) float64 { return 100 * float64(part) / float64(whole) }

func BenchmarkCase(b *testing.B) {
	configs := realConfigs(b)
	for _, name := range sortedKeys(configs) {
		b.Run(name, func(b *testing.B) {
			g := mustNew(b, configs[name])
			for i := 0; b.Loop(); i++ {
				g.Case(i).Example(i)
			}
		})
	}
}
