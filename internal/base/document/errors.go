package document

import (
	"errors"
	"fmt"
)

// Error is a fault at a line, or in the whole input if Line is 0. It never
// quotes a value, which might be a secret.
type Error struct {
	Line  int
	Cause error
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an Error.
func Errorf(line int, format string, args ...any) error {
	return &Error{Line: line, Cause: fmt.Errorf(format, args...)}
}

// LineOf returns the line that err names, or 0.
func LineOf(err error) int {
	if located, ok := errors.AsType[*Error](err); ok {
		return located.Line
	}
	return 0
}

// Place writes name:line, or the name alone for line 0.
func Place(name string, line int) string {
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, line)
}

// In puts the file's name and the line before err, unless that is nil.
func In(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", Place(name, LineOf(err)), err)
}

// ErrLimit marks input past a limit, which no repair can help.
var ErrLimit = errors.New("over the limit")

// TooDeep is the error for nesting past MaxDepth.
func TooDeep(line int) error {
	return Errorf(line, "nesting is %w of %d levels", ErrLimit, MaxDepth)
}

// TooMany is the error for more than MaxDocuments documents.
func TooMany(line int) error {
	return Errorf(line, "the number of documents is %w of %d", ErrLimit, MaxDocuments)
}
