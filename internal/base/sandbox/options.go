package sandbox

import "io"

// Options describe a Box.
type Options struct {
	// Folder is removed once the program and all that it started have ended.
	Folder string
	// HostNetwork leaves the program on the machine's network.
	HostNetwork bool
	// Output receives the program's standard output and error.
	Output io.Writer
}

// Program is what a Box runs.
type Program struct {
	Args, Env []string
	Dir       string
}
