package campaign

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestKnownFindingsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	const clean = "rollout-1a2b3c4d the café's bug\n# fixed soon\n\nconverges-00ff00ff\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, text := range []string{clean, crlf, "\uFEFF" + crlf, wide, strings.ReplaceAll(clean, "\n", "\r"), "  " + strings.ReplaceAll(clean, "\n", " \n\t")} {
		file := filepath.Join(t.TempDir(), "known.txt")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := readKnown(file)
		if diff := cmp.Diff(known{"rollout-1a2b3c4d": true, "converges-00ff00ff": true}, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}
