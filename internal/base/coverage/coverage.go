// Package coverage gathers which statements of the operator have run, in all runs of this process.
package coverage

import (
	"bytes"
	"fmt"
	"sync"
)

// Block is statements that run together.
type Block struct {
	// Place is as in Go's profiles: import/path/file.go:LINE.COLUMN,LINE.COLUMN.
	Place      string `json:"place" output:"verbatim"`
	Statements int    `json:"statements"`
	// Function is empty outside any.
	Function string `json:"function,omitempty" output:"verbatim"`
}

// Profile is an operator's blocks, and which of them have run.
type Profile struct {
	Blocks []Block
	Ran    map[int]bool
}

// gathered is that of the one program that a process builds with counters.
var gathered struct {
	sync.Mutex
	Profile
	// news are the blocks that News has not returned yet.
	news []int
	// recent are all that Take has not.
	recent []int
}

// Start names the blocks that Add refers to.
func Start(blocks []Block) {
	gathered.Lock()
	defer gathered.Unlock()
	gathered.Profile, gathered.news = Profile{blocks, map[int]bool{}}, nil
}

// Add notes that some blocks have run.
func Add(blocks []int) {
	gathered.Lock()
	defer gathered.Unlock()
	gathered.recent = append(gathered.recent, blocks...)
	for _, i := range blocks {
		if !gathered.Ran[i] {
			gathered.Ran[i], gathered.news = true, append(gathered.news, i)
		}
	}
}

// News returns the blocks that have run for the first time since its last call.
func News() (blocks []int) {
	gathered.Lock()
	defer gathered.Unlock()
	blocks, gathered.news = gathered.news, nil
	return blocks
}

// Take returns the blocks that have been added since its last call, new or not.
func Take() (blocks []int) {
	gathered.Lock()
	defer gathered.Unlock()
	blocks, gathered.recent = gathered.recent, nil
	return blocks
}

// Gathered returns all so far. No run may be under way.
func Gathered() Profile { return gathered.Profile }

// Statements counts those that have run, and all.
func (p Profile) Statements() (ran, all int) {
	for i, b := range p.Blocks {
		if all += b.Statements; p.Ran[i] {
			ran += b.Statements
		}
	}
	return ran, all
}

// Unreached lists the functions of which no block has run.
func (p Profile) Unreached() (functions []string) {
	settled := map[string]bool{"": true}
	for i, b := range p.Blocks {
		settled[b.Function] = settled[b.Function] || p.Ran[i]
	}
	for _, b := range p.Blocks {
		if !settled[b.Function] {
			settled[b.Function], functions = true, append(functions, b.Function)
		}
	}
	return functions
}

const header = "mode: set\n"

// Text renders profiles as one, in the format that go tool cover reads.
func Text(profiles ...Profile) []byte {
	text := []byte(header)
	for _, p := range profiles {
		for i, b := range p.Blocks {
			count := 0
			if p.Ran[i] {
				count = 1
			}
			text = fmt.Appendf(text, "%s %d %d\n", b.Place, b.Statements, count)
		}
	}
	return text
}

// IsProfile reports whether a file that starts so is a profile, settle's or go test's.
func IsProfile(start []byte) bool { return bytes.HasPrefix(start, []byte("mode: ")) }
