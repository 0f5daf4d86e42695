//go:build unix

package child

import "testing"

func TestSimulationsTakeTurnsAtAFixedPort(t *testing.T) {
	first, err := lockPort(19443, func() { t.Error("the first one waits") })
	if err != nil {
		t.Fatal(err)
	}
	waited := false
	second, err := lockPort(19443, func() { waited, _ = true, first.Close() })
	if err != nil || !waited {
		t.Fatalf("waited: %v, error: %v", waited, err)
	}
	_ = second.Close()
}
