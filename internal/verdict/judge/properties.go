package judge

import "github.com/settle/settle/properties/suite"

// stage is a kind of state, with what is known of it by then.
type stage int

const (
	// anyState is every state of every run.
	anyState stage = iota
	// written follows the user's writes in the calm run, and has a reference.
	written
	// compared is a written state that no excuse covers, and that should be like its reference.
	compared
	// excused is a written state that is not compared with its reference.
	excused
	// unedited follows time, a resync, a restart or an upgrade in the calm run.
	unedited
	// faulty is a state of the run with faults, paired with one of the calm run.
	faulty
)

// properties are the checks, in order. A case reports its first failure, since later ones would echo it.
var properties []check

type check struct {
	stage    stage
	property suite.Property
	apply    func(*trial, *state)
}

// Some checks judge further runs by this table, so it cannot be a variable's initial value.
func init() {
	properties = []check{
		{anyState, suite.NoPanic, (*trial).checkNoPanic},
		{anyState, suite.Converges, (*trial).checkSizesLeftAlone},
		{anyState, suite.Converges, (*trial).checkRest},
		{anyState, suite.Permitted, (*trial).checkPermitted},
		{anyState, suite.Independent, (*trial).checkRejectedForAnother},
		{anyState, suite.Valid, (*trial).checkValid},
		{anyState, suite.Converges, (*trial).checkKnowsItsChildren},
		{anyState, suite.Expect, (*trial).checkExpectations},

		{written, suite.Deterministic, (*trial).checkDeterministic},
		{written, suite.Converges, (*trial).checkReplacements},
		{written, suite.Converges, (*trial).checkRemakes},
		{written, suite.CleansUp, (*trial).checkDeletionFinishes},
		{written, suite.Valid, (*trial).checkProfiles},
		{written, suite.Valid, (*trial).checkLateBinding},
		{written, suite.Independent, (*trial).checkEachGetsItsOwn},

		{compared, suite.Rollout, (*trial).rule},
		{compared, suite.Rollout, (*trial).checkStalePods},
		{compared, suite.Rollout, (*trial).checkStaleDigests},
		{compared, suite.Independent, (*trial).checkOthersLeftAlone},
		{compared, suite.Rollout, (*trial).checkNeedlessRolls},
		{compared, suite.CleansUp, (*trial).checkNothingLeft},
		{compared, suite.Fresh, (*trial).checkFresh},
		{compared, suite.Fresh, (*trial).checkJobs},
		{compared, suite.Fresh, (*trial).checkClaimSizes},

		{excused, suite.Rollout, (*trial).checkReachesTemplate},

		{unedited, suite.Upgrade, (*trial).checkUpgrade},
		{unedited, suite.Converges, (*trial).checkStaysAtRest},

		{faulty, suite.CleansUp, (*trial).checkDeletionFinishes},
		{faulty, suite.KeepsData, (*trial).checkKeepsData},
		{faulty, suite.Heals, (*trial).checkHealed},
		{faulty, suite.Recovers, (*trial).checkRecovered},
		{faulty, suite.Recovers, (*trial).checkNothingDestroyed},
		{faulty, suite.Recovers, (*trial).checkNothingMadeTwice},
		{faulty, suite.Available, (*trial).checkAvailable},
	}
}

// check applies a stage's checks to s. One whose property is off still runs, since
// later checks depend on what it learns, but it can neither fail nor ask.
func (t *trial) check(at stage, s *state) {
	outer := t.checking
	for _, c := range properties {
		if c.stage == at && t.open() && (at != compared || s.sound) {
			t.checking = c.property
			c.apply(t, s)
		}
	}
	t.checking = outer
}
