package campaign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/input/fingerprint"
	"github.com/settle/settle/internal/present/output"
	"github.com/settle/settle/internal/present/report"
)

// format is the version of a folder's layout.
const format = 1

const (
	headerFile     = "campaign.json"
	planFile       = "plan.json"
	journalFile    = "cases.jsonl"
	findingsFolder = "findings"
	corpusFolder   = "corpus"
)

// header says which campaign a folder holds.
type header struct {
	Format   int      `json:"format"`
	Name     string   `json:"name"`
	Replay   []string `json:"replay"`
	Profiles []string `json:"profiles,omitempty"`
	Seed     uint64   `json:"seed"`
	Shard    Shard    `json:"shard"`
	// Inputs and Build are digests of the manifests and of the programs.
	Inputs string `json:"inputs"`
	Build  string `json:"build"`
	// Operator is what an operator that runs as a command was made of.
	Operator []fingerprint.Part `json:"operator,omitempty"`
	// Cases is zero for a campaign that goes by the clock.
	Cases int `json:"cases,omitempty"`
	// Seconds is how long it had run when it last finished.
	Seconds  float64 `json:"seconds,omitempty"`
	Finished bool    `json:"finished"`
}

// folder is a campaign on disk. Every file but the journal is replaced whole.
type folder struct {
	dir string
	header
	plan    *plan
	records []record
	// findings are by cause.
	findings map[string]*finding
	journal  *os.File
	// secrets are those of the inputs, which stay out of the folder. secretsFrom are the words that give them to a replay.
	secrets     *output.Secrets
	secretsFrom []string
	// length is how much of the journal is whole lines.
	length int64
}

func loadFolder(dir string) (*folder, error) {
	f := &folder{dir: dir, findings: map[string]*finding{}}
	var version struct{ Format int }
	if err := readJSON(filepath.Join(dir, headerFile), &version); err != nil {
		return f, err
	} else if version.Format != format {
		return nil, fmt.Errorf("%s has the format %d, and this settle reads %d", filepath.Join(dir, headerFile), version.Format, format)
	}
	if err := readJSON(filepath.Join(dir, headerFile), &f.header); err != nil {
		return nil, err
	} else if f.Name == "" || len(f.Replay) == 0 || f.Shard.Count < 1 {
		return nil, fmt.Errorf("%s is not whole", filepath.Join(dir, headerFile))
	}
	if err := readJSON(filepath.Join(dir, planFile), &f.plan); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries, _ := os.ReadDir(filepath.Join(dir, findingsFolder)) // there may be none
	for _, entry := range entries {
		if file, found := filepath.Join(dir, findingsFolder, entry.Name()), new(finding); filepath.Ext(file) == ".json" && ownName.MatchString(entry.Name()) {
			if err := readJSON(file, found); err != nil {
				return nil, err
			} else if found.Finding == nil {
				return nil, fmt.Errorf("%s holds no finding", file)
			}
			f.findings[found.Finding.Cause] = found
		}
	}
	return f, f.readJournal()
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// readJournal passes over a last line that was cut short: its case runs again.
func (f *folder) readJournal() error {
	file := filepath.Join(f.dir, journalFile)
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f.length = int64(bytes.LastIndexByte(data, '\n') + 1)
	for line := range bytes.Lines(data[:f.length]) {
		var r record
		if err := json.Unmarshal(line, &r); err != nil {
			return fmt.Errorf("%s:%d: %w", file, len(f.records)+1, err)
		}
		f.records = append(f.records, r)
	}
	return nil
}

// openFolder starts a campaign in config.Out, or takes up the same one there.
func openFolder(config Config) (_ *folder, err error) {
	s := config.Subject
	want := header{Format: format, Name: config.Name, Replay: config.Replay, Profiles: config.Profiles, Seed: config.Seed, Shard: config.Shard, Cases: config.Cases}
	inputs := []any{s.CRDs, s.Installed, config.Given}
	for _, sample := range s.Starts {
		inputs = append(inputs, sample.Objects)
	}
	want.Inputs = digest(inputs)
	if want.Operator, err = operatorParts(config); err != nil {
		return nil, err
	}
	if want.Build, err = checksum(config.Programs); err != nil {
		return nil, err
	}
	if err := checkCampaignFolder(config.Out); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.Out, 0o755); err != nil {
		return nil, err
	}
	journal, err := os.OpenFile(filepath.Join(config.Out, journalFile), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = journal.Close()
		}
	}()
	if !claim(journal) {
		return nil, fmt.Errorf("another campaign is running in %s", config.Out)
	}
	f, err := loadFolder(config.Out)
	if err == nil {
		if difference := f.differs(want); difference != "" {
			return nil, fmt.Errorf("%s holds a campaign with %s: choose another folder, or remove that one", config.Out, difference)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if want.Seconds = f.Seconds; f.hasBegun() {
		want.Operator = f.Operator
	}
	f.header, f.journal = want, journal
	f.secrets, f.secretsFrom = output.SecretsOf(s, config.Given...), config.Samples
	if f.plan != nil && f.plan.Obstacle != "" && len(f.records) == 0 {
		f.plan = nil // what was in the way may be gone
	}
	removePartial(f.dir, filepath.Join(f.dir, findingsFolder), filepath.Join(f.dir, corpusFile(f.Name, "")))
	return f, errors.Join(journal.Truncate(f.length), f.writeJSON(headerFile, f.header))
}

// hasBegun is false while the folder holds no result. An obstacle is none: it may be gone.
func (f *folder) hasBegun() bool {
	return len(f.records)+len(f.findings) > 0 || f.plan != nil && f.plan.Obstacle == ""
}

// differs says why the folder's results do not count for the campaign that is wanted.
func (f *folder) differs(want header) string {
	switch {
	case !f.hasBegun():
		return ""
	case f.Name != want.Name || !slices.Equal(f.Replay[1:], want.Replay[1:]):
		return "other settings (" + report.Command(f.Replay...) + ")"
	case !slices.Equal(f.Profiles, want.Profiles):
		return fmt.Sprintf("the profiles %v", f.Profiles)
	case f.Seed != want.Seed:
		return fmt.Sprintf("the seed %d", f.Seed)
	case f.Shard != want.Shard:
		return "the shard " + f.Shard.String()
	case f.Inputs != want.Inputs:
		return "other CRDs, samples or manifests"
	case f.Build != want.Build:
		return "another build of the operator or of settle"
	case changedPart(f.Operator, want.Operator) != "":
		return "another build of the operator (there is a change in " + changedPart(f.Operator, want.Operator) + ")"
	case want.Cases > 0 && slices.ContainsFunc(f.records, func(r record) bool { return r.Number >= want.Cases }):
		return fmt.Sprintf("more than %d cases", want.Cases)
	}
	return ""
}

// removePartial clears what a killed coordinator was writing.
func removePartial(dirs ...string) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), output.Partial) {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
}

func (f *folder) close() { _ = f.journal.Close() } // each line was written through

func (f *folder) finish(after time.Duration) error {
	f.Finished, f.Seconds = true, after.Seconds()
	return f.writeJSON(headerFile, f.header)
}

func (f *folder) write(name string, data []byte) error {
	return output.WriteFile(filepath.Join(f.dir, name), data)
}

func (f *folder) writeJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.write(name, append(data, '\n'))
}

// log appends a whole line to the journal, or nothing.
func (f *folder) log(r record) error {
	r = output.Safe(f.secrets, r)
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	n, err := f.journal.WriteAt(append(line, '\n'), f.length)
	if err != nil {
		return errors.Join(err, f.journal.Truncate(f.length))
	}
	f.length, f.records = f.length+int64(n), append(f.records, r)
	return nil
}

// keep stores a finding in place of any other of its cause. It stays in memory even if the disk refuses it.
func (f *folder) keep(found *finding) error {
	if found = output.Safe(f.secrets, found); output.IsConcealed(f.secrets, found.Scenario) {
		found.SecretsFrom = f.secretsFrom
	}
	f.findings[found.Finding.Cause] = found
	id := found.id(f.Name)
	if err := f.writeJSON(filepath.Join(findingsFolder, id+".json"), found); err != nil {
		return err
	}
	data, err := found.yaml()
	if err != nil {
		return err
	}
	return errors.Join(f.write(filepath.Join(findingsFolder, id+".yaml"), data), f.write(corpusFile(f.Name, id+".yaml"), data))
}

func (f *folder) drop(found *finding) error {
	delete(f.findings, found.Finding.Cause)
	id := found.id(f.Name)
	return f.remove(filepath.Join(findingsFolder, id+".json"), filepath.Join(findingsFolder, id+".yaml"), corpusFile(f.Name, id+".yaml"))
}

func (f *folder) remove(names ...string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
