package sim

// Main is a Go operator that runs its own main function in lockstep with the cluster, on Linux or macOS.
// It is built in its own module, with its own dependencies. Its clock, its random sources and the
// order of its goroutines follow the simulator and the seed. It finds the cluster as it would from
// a Pod, and can open no socket and start no program.
type Main struct {
	// Dir is the folder of the main package. The program runs in the root of its module.
	Dir  string
	Args []string
	// Env holds NAME=value. The program inherits only PATH.
	Env []string
	// Files holds, by absolute path, what its Pod's volumes would. A path that ends in "/" is a folder that it may write to.
	Files map[string]string
	// Certificates are folders in which it finds tls.crt, tls.key and ca.crt, besides controller-runtime's default one.
	Certificates []string
	// Cover counts its statements, which guide a campaign and go into its report.
	Cover bool
	// Debug, if set, builds it for a debugger, and is called with the ID of each process that starts. Raise Limits.Patience with it.
	Debug func(pid int)
}
