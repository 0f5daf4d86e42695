// Command settle tests Kubernetes operators by simulation. Run "settle help" for its commands.
package main

import (
	"os"

	"github.com/settle/settle/internal/command/cli"
)

func main() { os.Exit(cli.Main()) }
