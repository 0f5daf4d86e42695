package hooks

import _ "embed" // for Source

// Source is the file that is compiled into an operator.
//
//go:embed hooks.go
var Source string
