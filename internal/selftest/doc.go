// Package selftest holds settle's tests of itself that need the API server.
// They share one package because each binary with the server is slow to link.
package selftest
