package main

import "github.com/settle/settle/internal/result"

// judgedEdits, in the release, counts held edits too, so it errs in the release's favour.
func judgedEdits(r result.Result) int { return len(r.Rulings) }
