package campaign

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// partial marks a file that is still being written.
const partial = ".settle-part"

// WriteFile writes a whole file, with its folder, or leaves what was there.
func WriteFile(name string, data []byte) error {
	// Renaming would replace a link or a device, such as /dev/stdout.
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(name, data, 0o644)
	}
	// This takes no room on a full disk.
	if old, err := os.ReadFile(name); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	part := fmt.Sprintf("%s.%d%s", name, os.Getpid(), partial)
	f, err := os.Create(part)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(part, name)
	}
	if err != nil {
		_ = os.Remove(part)
	}
	return err
}
