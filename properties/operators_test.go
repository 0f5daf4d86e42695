package properties_test

import (
	"testing"

	"github.com/settle/settle/internal/input/catalogue"
	"github.com/settle/settle/properties"
	"github.com/settle/settle/sim/server/embedded"
)

func reference(t testing.TB, name string, defects ...string) properties.Suite {
	t.Helper()
	operator, err := catalogue.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	suite, err := operator.Suite(embedded.New, defects...)
	if err != nil {
		t.Fatal(err)
	}
	return suite
}

// brief keeps the three searches to two minutes together. -settle.cases overrides it.
func brief(s properties.Suite) properties.Suite {
	s.Cases = 30
	return s
}

func TestRBG(t *testing.T)     { properties.Check(t, brief(reference(t, "rbg"))) }
func TestJenkins(t *testing.T) { properties.Check(t, brief(reference(t, "jenkins"))) }
func TestGitOps(t *testing.T)  { properties.Check(t, brief(reference(t, "gitops"))) }

// TestPastAlarms replays each case on which a correct operator once failed.
func TestPastAlarms(t *testing.T) {
	for _, name := range []string{"rbg", "gitops"} {
		t.Run(name, func(t *testing.T) { properties.Replay(t, reference(t, name), "../testdata/alarms/"+name) })
	}
}
