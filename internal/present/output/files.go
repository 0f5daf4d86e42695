package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Partial ends the name of a file that is still being written.
const Partial = ".settle-part"

// CheckReplaceable returns an error if the named file holds something that isOurs, given its start, does not recognise.
// Whatever writes to a name that a user chose calls this before it begins its work.
func CheckReplaceable(name string, isOurs func(start []byte) bool) error {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil // nothing is there to lose, and writing will tell of anything else
	case info.IsDir():
		return fmt.Errorf("%s is a folder", name)
	case !info.Mode().IsRegular() || info.Size() == 0 || isStandardStream(info):
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	start, err := io.ReadAll(io.LimitReader(file, 4<<10))
	if err = errors.Join(err, file.Close()); err == nil && !isOurs(start) {
		err = fmt.Errorf("%s exists, and settle replaces only files that it wrote: choose another place, or remove it", name)
	}
	return err
}

func isStandardStream(info fs.FileInfo) bool {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if other, err := stream.Stat(); err == nil && os.SameFile(info, other) {
			return true
		}
	}
	return false
}

// WriteFile writes a whole file, with its folder, or leaves what was there.
func WriteFile(name string, data []byte) error { return write(name, data, 0o777) }

// WritePrivate writes a file that must hold secrets to the user's cache, where only they can read it. It returns its path.
func WritePrivate(name string, data []byte) (string, error) {
	file, err := privatePath(name)
	if err != nil {
		return "", err
	}
	return file, write(file, data, 0o700)
}

func privatePath(name string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "settle", name), err
}

func write(name string, data []byte, folderMode fs.FileMode) error {
	mode := folderMode &^ 0o111
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace a link or a device, such as /dev/stdout. That may be a log, which must not be emptied.
		flags := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
		if target, err := os.Stat(name); err == nil && isStandardStream(target) {
			flags = os.O_WRONLY | os.O_APPEND
		}
		return fill(name, flags, mode, data)
	} else if old, err := os.ReadFile(name); err == nil && info != nil && info.Mode().Perm()&^mode == 0 && bytes.Equal(old, data) {
		return nil // this takes no room on a full disk
	}
	if err := os.MkdirAll(filepath.Dir(name), folderMode); err != nil {
		return err
	}
	part := fmt.Sprintf("%s.%d%s", name, os.Getpid(), Partial)
	err := fill(part, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode, data)
	if err == nil {
		err = os.Rename(part, name)
	}
	if err != nil {
		_ = os.Remove(part)
	}
	return err
}

func fill(name string, flags int, mode fs.FileMode, data []byte) error {
	file, err := os.OpenFile(name, flags, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
