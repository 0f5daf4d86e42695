//go:build unix

package campaign

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle/settle/internal/input/fingerprint"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/verdict/result"
	"github.com/settle/settle/sim"
)

func write(t *testing.T, text string, path ...string) {
	t.Helper()
	if err := output.WriteFile(filepath.Join(path...), []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestAMergeNeedsEveryShard(t *testing.T) {
	shard := func(index, count int, change func(*Config)) string {
		config := (&script{}).config(t)
		if config.Shard = (Shard{index, count}); change != nil {
			change(&config)
		}
		expect(t, "a shard's own verdict", mustRun(t, config).Verdict, result.Pass)
		return config.Out
	}
	first, second := shard(0, 2, nil), shard(1, 2, nil)
	for _, c := range []struct {
		dirs []string
		lack string
	}{
		{[]string{first, second}, ""},
		{[]string{first, second, shard(0, 3, nil)}, ""},
		{[]string{first}, "1 of the 2 shards of widget, and lacks 1/2"},
		{[]string{first, first}, "lacks 1/2"},
		{[]string{first, shard(1, 4, nil)}, "lacks 1/2"},
		{[]string{first, shard(1, 2, func(c *Config) { c.Seed = 9 })}, "lacks 0/2"},
		{[]string{first, shard(1, 2, func(c *Config) { c.Cases = 4 })}, "hold 14 of its 24 cases"},
	} {
		merged, err := Merge(c.dirs, "", "")
		if err != nil {
			t.Fatal(err)
		}
		if reasons := strings.Join(merged.Reasons, "\n"); (merged.Verdict == result.Pass) != (c.lack == "") || !strings.Contains(reasons, c.lack) {
			t.Errorf("got %s (%s), want a lack of %q", merged.Verdict, reasons, c.lack)
		}
	}
}

func TestAUsersFileIsNeverReplaced(t *testing.T) {
	campaign := (&script{}).config(t)
	mustRun(t, campaign)
	for i, name := range []string{"report.md", "report.html", "report.json", "junit.xml", planFile, journalFile, headerFile} {
		config := (&script{}).config(t)
		write(t, "{}", config.Out, name)
		_, err := Run(context.Background(), config)
		expectError(t, err, name+" exists")
		if isReport := i < 4; isReport {
			_, err = Merge([]string{campaign.Out}, config.Out, "")
			expectError(t, err, name+" exists")
		}
		entries, _ := os.ReadDir(config.Out)
		text, _ := os.ReadFile(filepath.Join(config.Out, name))
		expect(t, "the folder", fmt.Sprint(len(entries), " ", string(text)), "1 {}")
	}

	// A case of the user's own in the corpus passes and shows nothing new, which is when a campaign drops one of its own.
	config := (&script{}).config(t)
	config.Corpus = filepath.Join(config.Out, corpusFolder)
	data, _ := scripted(1001).Marshal()
	mine := filepath.Join(config.Out, corpusFile("widget", "mine.yaml"))
	write(t, "# mine\n"+string(data), mine)
	write(t, "[]", config.Out, findingsFolder, "mine.json")
	mustRun(t, config)
	mustRun(t, config)
	text, _ := os.ReadFile(mine)
	expect(t, "the user's case", string(text), "# mine\n"+string(data))
}

func TestAReportThatWasNotWrittenIsNotNamed(t *testing.T) {
	config := (&script{}).config(t)
	if err := os.Symlink(filepath.Join(config.Out, "nowhere", "page"), filepath.Join(config.Out, "report.html")); err != nil {
		t.Fatal(err)
	}
	outcome, err := Run(context.Background(), config)
	expectError(t, err, "report.html")
	expect(t, "the text names it", strings.Contains(outcome.Text(), "report.html"), false)
}

func TestAnEditIsNamedBeforeWhatItDrops(t *testing.T) {
	then := []fingerprint.Part{{Name: "/usr/bin/env", Digest: "a"}, {Name: "op.py", Digest: "b"}}
	expect(t, "the part", changedPart(then, []fingerprint.Part{{Name: "op.py", Digest: "c"}}), "op.py")
	expect(t, "the part", changedPart(then, then[1:]), "/usr/bin/env")
}

func TestResumingNoticesAChangeToTheOperator(t *testing.T) {
	config, dir := (&script{}).config(t), t.TempDir()
	command := &sim.Command{Args: []string{"/bin/sh", "-c", "python3 op.py --state=state.db"}, Dir: dir, Env: []string{"MODE=a", "API_TOKEN=f1rst-token"}}
	config.Subject.Operator.Command = command
	const source = "#!/usr/bin/env python3\n"
	write(t, source, dir, "op.py")
	write(t, source, dir, "lib", "util.py")
	mustRun(t, config)
	// Neither what the operator writes nor a new credential is a change.
	for _, text := range []string{"s3cond", "th1rd"} {
		write(t, text, dir, "state.db")
		command.Env[1] = "API_TOKEN=" + text + "-token"
		mustRun(t, config)
	}
	for want, file := range map[string]string{"op.py": "op.py", "the source files in": "lib/util.py"} {
		write(t, "broken", dir, file)
		_, err := Run(context.Background(), config)
		expectError(t, err, want)
		write(t, source, dir, file)
	}
	command.Env[0] = "MODE=b"
	_, err := Run(context.Background(), config)
	expectError(t, err, "its variables")
}
