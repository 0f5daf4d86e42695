package shrink

import (
	"slices"
	"testing"

	"github.com/settle/settle/sim/fault"
	"github.com/settle/settle/sim/trace"
)

func TestAFaultComesToNameWhatItStruck(t *testing.T) {
	run := trace.Trace{
		{Kind: trace.Request, Actor: trace.Operator, Verb: "create", Resource: "secrets", Name: "key"},
		{Kind: trace.Request, Actor: trace.Operator, Verb: "create", Resource: "services", Name: "web"},
		{Kind: trace.Fault, Verb: string(fault.Crash)},
		{Kind: trace.Request, Actor: trace.Operator, Verb: "update", Resource: "configmaps", Name: "conf", Injected: true},
		{Kind: trace.Fault, Verb: string(fault.Remove), Resource: "secrets", Name: "key"},
	}
	for _, want := range []fault.Fault{
		{Kind: fault.Crash, Verb: "create", Resource: "services", Name: "web"},
		{Kind: fault.APIError, Verb: "update", Resource: "configmaps", Name: "conf"},
		{Kind: fault.Remove, Resource: "secrets", Name: "key"},
	} {
		if got := naming(fault.Fault{Kind: want.Kind, Skip: 7}, run); slices.Index(got, want) != 0 {
			t.Errorf("got %+v, want first %+v", got, want)
		}
	}
}
