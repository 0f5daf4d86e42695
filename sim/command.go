package sim

import "time"

// Command is an operator that runs as a process of its own, on Linux or macOS.
// The cluster keeps its virtual time but the process has the real clock, so its
// schedule is not repeatable.
//
// Besides KUBECONFIG, it finds free ports in SETTLE_WEBHOOK_PORT and
// SETTLE_PORT_1 to SETTLE_PORT_4, and tls.crt and tls.key in the folder
// SETTLE_WEBHOOK_CERTS, which is controller-runtime's default one.
type Command struct {
	// Args are the program and its arguments.
	Args []string
	// Env holds NAME=value. The program inherits only what it needs to run, such as PATH, and has a home of its own.
	Env []string
	Dir string
	// HostNetwork leaves it on the machine's network. Otherwise, where Linux allows it, it can reach only the simulator.
	HostNetwork bool
	// WebhookPort is for a program that cannot be told to use SETTLE_WEBHOOK_PORT.
	// On the machine's network, simulations then take turns at it.
	WebhookPort int
	// Quiet is how long the process must be idle for the cluster to be at rest.
	// The default is 250 ms. It is four times that while something is amiss.
	Quiet time.Duration
	// Confirm replaces Quiet under Limits.EveryPoll, and must exceed the timers on
	// which the operator's progress depends. The default is 16 s. It is doubled
	// while something is amiss.
	Confirm time.Duration
}
