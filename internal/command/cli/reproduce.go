package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/settle/settle/internal/command/campaign"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
	"github.com/settle/settle/scenarios"
)

// reproduce returns a shell line that runs c again: from its file if that can
// be read twice, and otherwise from a private copy in the user's cache.
func (r *reader) reproduce(in input, c scenarios.Scenario, extra string) string {
	words := safeWords(r.replayWords(in.subject.Name))
	if !in.standIn && isLasting(in.file) {
		words = slices.Concat(words, repeat("--sample", r.samples...), repeat("--profile", r.profiles...))
		if extra != "" {
			words = append(words, "--profile", extra)
		}
		if r.flags.Changed("seed") {
			words = append(words, "--seed", strconv.FormatUint(r.seed, 10))
		}
		return campaign.ReplayFile(words, in.file)
	}
	if file, err := cache(c); err == nil {
		return campaign.ReplayFile(words, file)
	}
	return campaign.ReplayInline(slices.Concat(words, repeat("--sample", r.samples...)), output.Safe(r.secretsOf(in.subject, c), c))
}

// isLasting reports whether a later command can read file by a name that prints as it is.
func isLasting(file string) bool {
	info, err := os.Stat(file)
	return file != "-" && err == nil && info.Mode().IsRegular() && file == report.Plain(file) &&
		!strings.HasPrefix(file, "/dev/std") && !strings.HasPrefix(file, "/dev/fd/") && !strings.HasPrefix(file, "/proc/")
}

func cache(c scenarios.Scenario) (file string, _ error) {
	data, err := c.Marshal()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(data)
	return output.WritePrivate(fmt.Sprintf("%x.yaml", sum[:6]), data)
}
