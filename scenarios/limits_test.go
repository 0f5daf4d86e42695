package scenarios

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/settle/settle/internal/base/document"
)

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func pastTheLimits() map[string]string {
	laughs := header + "spec:\n  l0: &l0 [a, a]\n"
	for i := 1; i < 40; i++ {
		laughs += fmt.Sprintf("  l%d: &l%[1]d [*l%d, *l%[2]d]\n", i, i-1)
	}
	return map[string]string{
		"size":              strings.Repeat("a", document.MaxBytes+1),
		"lines":             strings.Repeat("\n", document.MaxBytes),
		"documents":         strings.Repeat("---\na: b\n", 1<<20),
		"elements":          "kind: List\nitems:\n" + repeated(2001, "- {apiVersion: v1, kind: Secret, metadata: {name: s%d}}\n"),
		"brackets":          header + "spec: " + strings.Repeat("[", 15<<20),
		"dashes":            header + "spec:\n" + strings.Repeat("- ", 1<<20),
		"nesting":           header + "spec: " + strings.Repeat("[", 201) + strings.Repeat("]", 201),
		"JSON nesting":      strings.Repeat(`{"a":`, 300) + "1" + strings.Repeat("}", 300),
		"aliases":           laughs,
		"aliases of a text": header + "a: &a " + strings.Repeat("a", 1<<20) + "\nb: [" + strings.Repeat("*a,", 17) + "]",
		"alias of itself":   header + "spec: &a [*a]",
	}
}

func TestLimits(t *testing.T) {
	opts := shopOptions(t)
	for name, text := range pastTheLimits() {
		_, manifests := Manifests("f", []byte(text))
		_, imported := Import("f", []byte(text), opts)
		if !errors.Is(manifests, document.ErrLimit) || !errors.Is(imported, document.ErrLimit) {
			t.Errorf("%s: %v; %v", name, manifests, imported)
		}
	}
	for name, text := range map[string]string{
		"aliases in a report": "Look\n" + fenced(pastTheLimits()["aliases"]),
		"no separators":       strings.Repeat(shop, 2001),
		"fragments":           shop + repeated(201, fenced("replicas: %d\n")),
		"flat lines":          flat(shop) + "args:\n" + repeated(20_000, "- a%d\n"),
		"copies":              shop + "  motto: " + strings.Repeat("a", 1<<20) + "\n" + repeated(20, fenced("replicas: %d\n")),
	} {
		if _, err := Import("f", []byte(text), opts); !errors.Is(err, document.ErrLimit) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func BenchmarkRefusal(b *testing.B) {
	opts := shopOptions(b)
	for name, text := range pastTheLimits() {
		data := []byte(text)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Import("f", data, opts); err == nil {
					b.Fatal("no refusal")
				}
			}
		})
	}
}

// BenchmarkImport reads each kind of text at two sizes, the second ten times the first.
func BenchmarkImport(b *testing.B) {
	opts := shopOptions(b)
	env := func(n int) string {
		return shop + "        env:\n" + repeated(n, "        - name: A%d\n          value: b\n")
	}
	for name, text := range map[string]func(n int) string{
		"manifest":  func(n int) string { return env(10 * n) },
		"fenced":    func(n int) string { return "See\n" + fenced(env(10*n)) },
		"flat":      func(n int) string { return flat(env(n)) },
		"documents": func(n int) string { return repeated(2*n, "Create it\n"+with(shop, "app:1", "app:%d")) },
		"logs":      func(n int) string { return shop + repeated(10*n, "10:00 INFO reconciled %d {\"cr\": \"demo\"}\n") },
		"secrets":   func(n int) string { return shop + "  values: |\n" + repeated(10*n, "    password: hunter%d\n") },
	} {
		for _, n := range []int{90, 900} {
			data := []byte(text(n))
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Import("f", data, opts); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func checkReadsBack(t *testing.T, s Scenario) {
	text, err := s.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	back, err := Parse("again", text)
	if diff := cmp.Diff(s, back); err != nil || diff != "" {
		t.Fatalf("%v\n%s\n%s", err, text, diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everyStep))
	f.Add([]byte(`{"settle": 1, "steps": [{"advance": "1s"}]}`))
	f.Add([]byte("settle: 1\nsteps:\n- &a {restart: yes}\n- *a\n- patch: {kind: A, name: a, merge: {<<: *a}}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Parse("f", data); err == nil {
			checkReadsBack(t, s)
		}
	})
}

func FuzzImport(f *testing.F) {
	opts := shopOptions(f)
	for _, test := range importTests(f) {
		f.Add([]byte(test.text))
	}
	f.Add([]byte(shop + "  values: |\n    password: 'a b'\n    url: x://a:b@c?token=d\n    env:\n    - name: TOKEN\n      value: e\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		imported, err := Import("f", data, opts)
		if (err == nil) == (len(imported.Cases) == 0) {
			t.Fatalf("%d cases with the error %v", len(imported.Cases), err)
		}
		for _, s := range imported.Cases {
			checkReadsBack(t, s)
			once := redacted(s)
			if diff := cmp.Diff(once, redacted(once)); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
