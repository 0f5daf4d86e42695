// Package baseline measures the simulator against the best that an author can
// do without it: the same operator, controllers and models on stock envtest, in
// real time. All of it is in test files.
package baseline
