package sim

import (
	"math/rand"
	"os"
	"strings"
)

// allowSeeding undoes the default of Go 1.24 and later, under which rand.Seed does nothing.
func allowSeeding() error {
	return os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",randseednop=0", ","))
}

// seedJitter runs just before a caller learns that its request failed. Helpers
// such as retry.RetryOnConflict then sleep for a time drawn from math/rand's
// global source, and nothing else can be told to make that repeatable.
func (w *world) seedJitter() {
	w.failures++
	rand.Seed(int64(w.Seed<<20) + w.failures) //nolint:staticcheck // the global source is the point
}
