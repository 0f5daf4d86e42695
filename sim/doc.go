// Package sim runs an unmodified controller-runtime Manager against an API
// server, under a seeded scheduler and a virtual clock.
//
// [Test] or [Start] begins a [Run]. Nothing happens in it until [Run.Settle] or
// [Run.Advance] is called, so a test applies objects, settles and inspects
// them with an ordinary client, and needs no polling. The same seed and calls
// give the same [Run.Trace].
//
// The servers are in sim/server, the rest of a cluster in sim/cluster and the
// faults in sim/fault. Package properties generates and judges whole runs.
package sim
