// Package properties tests an operator with generated cases.
//
// [Check] takes a [Suite]: a server, the operator's setup and a few samples. It
// generates edits from the CRD's schema, surrounds them with cluster profiles
// and faults, and fails with the smallest case that breaks a property. That
// case is saved under testdata, and is replayed first from then on. [Replay]
// runs a folder of scenarios that people wrote or imported. [NewTester] gives the
// generator and the judge apart, for a rapid.Check or rapid.MakeFuzz of your own.
//
// Package [suite] lists the properties and every setting.
package properties

import "github.com/settle/settle/properties/suite"

// Suite is an operator and how to test it.
type Suite = suite.Suite
