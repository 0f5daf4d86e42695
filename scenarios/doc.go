// Package scenarios holds a test case as plain data, and reads and writes it.
//
// A [Scenario] is a list of steps. [Parse] reads one from its YAML file and
// [Scenario.Marshal] writes one. [Import] makes scenarios of whatever a person
// has at hand: scenario files, manifests or the text of a bug report.
// [Manifests] reads samples and installs as kubectl does.
//
// Every reader refuses input of more than 16 MiB, two million lines, 2000
// documents or 200 levels of nesting, and aliases that stand for more than
// 100,000 values. Nothing in the input is executed or fetched.
// Errors read "name:line: cause".
package scenarios
