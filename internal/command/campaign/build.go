package campaign

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/settle/settle/internal/base/secrets"
	"github.com/settle/settle/internal/input/fingerprint"
	"github.com/settle/settle/sim"
)

// operatorParts returns what an operator that is not part of this program is made of. It builds a Main, once for all workers.
func operatorParts(config Config) (parts []fingerprint.Part, _ error) {
	out, _ := filepath.Abs(config.Out)
	holdsResults := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, headerFile))
		dir, _ = filepath.Abs(dir)
		return err == nil || dir == out
	}
	for _, o := range []*sim.Operator{&config.Subject.Operator, config.Subject.Previous} {
		if o == nil || o.Command == nil && o.Main == nil {
			continue
		}
		program, err := o.Prepare()
		if err != nil {
			return nil, err
		}
		var variables []string
		if c := o.Command; c != nil {
			parts, variables = append(parts, fingerprint.Command(c.Args, c.Env, c.Dir, holdsResults)...), slices.Clone(c.Env)
		} else {
			parts, variables = append(parts, fingerprint.Part{Name: "its program", Digest: fingerprint.File(program)}), slices.Concat(o.Main.Env, o.Main.Args)
		}
		for i, variable := range variables {
			variables[i] = secrets.Erase(variable) // a new credential makes no new operator
		}
		parts = append(parts, fingerprint.Part{Name: "its variables", Digest: digest(variables)})
	}
	return parts, nil
}

// changedPart names a part that is no longer as it was. One that is new does not count: the operator may have made it.
// One that is gone comes second, since a script's edit also drops what the script used to name.
func changedPart(then, now []fingerprint.Part) (gone string) {
	for _, old := range then {
		i := slices.IndexFunc(now, func(p fingerprint.Part) bool { return p.Name == old.Name })
		switch {
		case slices.ContainsFunc(now, func(p fingerprint.Part) bool { return p.Digest == old.Digest && (i < 0 || p.Name == old.Name) }):
			// A test may build its operator in another folder each time.
		case i >= 0:
			return old.Name
		case gone == "":
			gone = old.Name
		}
	}
	return gone
}

// identity is equal for the shards of one campaign, on any machine.
func (h header) identity() string {
	var operator []string
	for _, part := range h.Operator {
		if !part.System {
			operator = append(operator, part.Digest)
		}
	}
	slices.Sort(operator)
	return digest([]any{h.Replay[1:], h.Profiles, h.Seed, h.Inputs, h.Build, operator})
}

// checksum covers this program and the others.
func checksum(others []string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	sum := crc32.NewIEEE()
	for _, name := range append([]string{program}, others...) {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(sum, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
