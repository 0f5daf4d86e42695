package properties

import "github.com/settle/settle/properties/suite"

// Property names something that holds of a correct operator.
type Property = suite.Property

// Invariant is a property of your own.
type Invariant = suite.Invariant

// The built-in properties. [suite.Property.Meaning] explains each.
const (
	Converges     = suite.Converges
	Rollout       = suite.Rollout
	Valid         = suite.Valid
	Fresh         = suite.Fresh
	Recovers      = suite.Recovers
	Heals         = suite.Heals
	CleansUp      = suite.CleansUp
	KeepsData     = suite.KeepsData
	Available     = suite.Available
	Independent   = suite.Independent
	Upgrade       = suite.Upgrade
	Deterministic = suite.Deterministic
	NoPanic       = suite.NoPanic
	Permitted     = suite.Permitted
	Expect        = suite.Expect
	Quiet         = suite.Quiet
	IgnoredField  = suite.IgnoredField
)
