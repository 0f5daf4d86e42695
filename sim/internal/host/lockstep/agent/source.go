package agent

import "embed"

// Source holds the package's files. All but this one are compiled into an operator.
//
//go:embed *.go
var Source embed.FS
