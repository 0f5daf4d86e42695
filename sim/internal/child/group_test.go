//go:build unix

package child

import "testing"

func TestSimulationsTakeTurnsAtAFixedPort(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	first, err := lockPort(9443, func() { t.Error("the first one waits") })
	if err != nil {
		t.Fatal(err)
	}
	waited := false
	second, err := lockPort(9443, func() { waited, _ = true, first.Close() })
	if err != nil || !waited {
		t.Fatalf("waited: %v, error: %v", waited, err)
	}
	_ = second.Close()
}
