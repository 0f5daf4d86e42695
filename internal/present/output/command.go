package output

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/settle/settle/internal/base/secrets"
)

// SafeCommand hides the secrets in the command that runs an operator. It keeps the real
// one in a private file, from which RestoredCommand takes it in the same working directory.
func SafeCommand(line string) string {
	secrets.LearnCommand([]string{line})
	hidden := secrets.Hide(line)
	if hidden != line {
		_, _ = WritePrivate(commandFile(hidden), []byte(line)) // without it, the user fills in the placeholders
	}
	return hidden
}

// RestoredCommand undoes SafeCommand, and returns any other line as it is.
func RestoredCommand(line string) string {
	if file, err := privatePath(commandFile(line)); err == nil {
		if kept, err := os.ReadFile(file); err == nil {
			line = string(kept)
		}
	}
	secrets.LearnCommand([]string{line})
	return line
}

func commandFile(hidden string) string {
	dir, _ := os.Getwd() // without it, the name is only less specific
	sum := sha256.Sum256([]byte(dir + "\x00" + hidden))
	return fmt.Sprintf("command-%x", sum[:8])
}
