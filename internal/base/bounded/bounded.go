// Package bounded reads what a user hands in, which may be a device or a pipe that never ends.
package bounded

import (
	"fmt"
	"io"
	"os"
)

// MaxBytes is the largest input of any kind.
const MaxBytes = 16 << 20

// Read reads all of r, unless that is more than MaxBytes. The name is for messages.
func Read(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: the size is over the limit of %d MiB", name, MaxBytes>>20)
	}
	return data, err
}

// ReadFile is Read for a file.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return Read(name, file)
}
