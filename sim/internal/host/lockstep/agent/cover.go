package agent

import "slices"

type counter struct {
	block int
	count *uint32
}

// unseen holds the counters of the blocks that have not run yet.
var unseen []counter

// Count is called by each instrumented file as it is initialised. Its blocks have the numbers from first on.
func Count(first int, counts []uint32) {
	for i := range counts {
		unseen = append(unseen, counter{first + i, &counts[i]})
	}
}

// newlyRun returns the blocks that have run since its last call.
func newlyRun() (blocks []int) {
	unseen = slices.DeleteFunc(unseen, func(c counter) bool {
		if *c.count > 0 {
			blocks = append(blocks, c.block)
		}
		return *c.count > 0
	})
	return blocks
}
