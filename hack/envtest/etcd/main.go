// Command etcd is the stock etcd server. It has a module of its own, so that
// nobody who uses settle depends on it.
package main

import (
	"os"

	"go.etcd.io/etcd/server/v3/etcdmain"
)

func main() { etcdmain.Main(os.Args) }
