package result

import (
	"fmt"
	"strconv"
)

// combine adds two trace hashes, so that the order of cases does not matter and
// the hash of one case is its own.
func combine(a, b string) string {
	x, _ := strconv.ParseUint(a, 16, 64) // empty counts as zero
	y, _ := strconv.ParseUint(b, 16, 64)
	return fmt.Sprintf("%016x", x+y)
}
