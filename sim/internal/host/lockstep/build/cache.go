package build

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// keepFor is how long a program that a newer build has replaced is kept after its last start.
const keepFor = 30 * time.Minute

// cache is a folder that several processes may use at once. Everything in it is named after its content.
type cache string

func openCache() (cache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "settle", "lockstep")
	return cache(dir), os.MkdirAll(dir, 0o700)
}

func digest[T string | []byte](content T) string {
	sum := sha256.Sum256([]byte(content))
	return fmt.Sprintf("%x", sum[:8])
}

// link returns a symbolic link to dir.
func (c cache) link(dir string) (string, error) {
	link := filepath.Join(string(c), "link-"+digest(dir))
	if err := os.Symlink(dir, link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return link, nil
}

// store returns a file that holds text.
func (c cache) store(text string) (string, error) {
	name := filepath.Join(string(c), "text-"+digest(text))
	if _, err := os.Stat(name); err == nil {
		return name, nil
	}
	file, err := os.CreateTemp(string(c), "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return name, os.Rename(file.Name(), name)
}

// program has build write the main package in dir to a file, and returns that file under its lasting name.
func (c cache) program(dir string, build func(output string) error) (string, error) {
	home := filepath.Join(string(c), "programs-"+digest(dir))
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(home, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output, latest := filepath.Join(scratch, "operator"), filepath.Join(home, "latest")
	_ = os.Link(latest, output) // the go command does not link again what it finds up to date
	if err := build(output); err != nil {
		return "", err
	}
	content, err := os.ReadFile(output)
	if err != nil {
		return "", err
	}
	program := filepath.Join(home, digest(content))
	if err := os.Link(output, program); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	Touch(program)
	prune(home)
	return program, os.Rename(output, latest)
}

// Touch marks a program as being in use.
func Touch(program string) { _ = os.Chtimes(program, time.Time{}, time.Now()) }

// prune ignores errors: what stays only takes room.
func prune(home string) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		age := keepFor
		if entry.IsDir() {
			age = 24 * time.Hour // a cold build may be under way
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.RemoveAll(filepath.Join(home, entry.Name()))
		}
	}
}
