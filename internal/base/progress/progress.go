// Package progress tells the user why something takes long, from wherever that is known.
package progress

import (
	"fmt"
	"os"
	"sync/atomic"
)

var receiver atomic.Pointer[func(line string)]

// To has receive take the lines in place of standard error, until restore is called.
func To(receive func(line string)) (restore func()) {
	old := receiver.Swap(&receive)
	return func() { receiver.Store(old) }
}

// Say shows one line. It must hold none of the user's data, since nothing hides secrets in it.
func Say(line string) {
	if receive := receiver.Load(); receive != nil {
		(*receive)(line)
	} else {
		_, _ = fmt.Fprintln(os.Stderr, line) // progress is not worth stopping for
	}
}
