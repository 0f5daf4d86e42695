// Package revision copies a commit of a git repository into the user's cache. It changes nothing in the repository.
package revision

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// keepFor is how long a copy is kept after its last use.
const keepFor = 24 * time.Hour

// Revision is a commit's files.
type Revision struct {
	// Commit is its short name.
	Commit string
	// checkout is the root of the working tree, and copy is the folder with the commit's version of it.
	checkout, copy string
}

// Open finds ref in the repository that holds dir.
func Open(dir, ref string) (*Revision, error) {
	checkout, err := git(dir, nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("%s is in no git repository: %w", dir, err)
	}
	commit, err := git(dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("the repository in %s has no commit %q: check the name or, in a shallow clone, fetch it first", checkout, ref)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	cache = filepath.Join(cache, "settle", "revisions")
	r := &Revision{Commit: commit[:12], checkout: checkout, copy: filepath.Join(cache, commit)}
	if err := os.Chtimes(r.copy, time.Time{}, time.Now()); !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	prune(cache)
	return r, r.export(commit)
}

// export goes through an index of its own, since git archive leaves out the files that a project marks export-ignore.
func (r *Revision) export(commit string) error {
	if err := os.MkdirAll(filepath.Dir(r.copy), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(r.copy), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	env, files := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}, filepath.Join(scratch, "files")
	for _, command := range [][]string{{"read-tree", commit}, {"checkout-index", "--all", "--prefix=" + files + "/"}} {
		if _, err := git(r.checkout, env, append([]string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"}, command...)...); err != nil {
			return err
		}
	}
	// Another process may have been quicker.
	if err := os.Rename(files, r.copy); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Path returns the commit's version of a file or folder. One from outside the repository is its own version.
func (r *Revision) Path(path string) (_ string, exists bool) {
	real, _ := filepath.Abs(path) // Stat reports a path that leads nowhere
	if resolved, err := filepath.EvalSymlinks(real); err == nil {
		real = resolved
	}
	if inside, err := filepath.Rel(r.checkout, real); err == nil && filepath.IsLocal(inside) {
		path = filepath.Join(r.copy, inside)
	}
	_, err := os.Stat(path)
	return path, err == nil
}

// prune ignores errors: what stays only takes room.
func prune(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}

func git(dir string, env []string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git: %w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
