//go:build unix

package scratch

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestFoldersGoWhenTheProcessIsKilled(t *testing.T) {
	const asVictim = "SCRATCH_TEST_VICTIM"
	if os.Getenv(asVictim) != "" {
		dir, _ := New("notes-")
		_, _ = os.Stdout.WriteString(dir)
		_ = syscall.Kill(0, syscall.SIGKILL)
	}
	temp := t.TempDir()
	victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env, victim.SysProcAttr = append(os.Environ(), asVictim+"=1", "TMPDIR="+temp), &syscall.SysProcAttr{Setsid: true}
	if made, err := victim.Output(); err == nil || !strings.HasPrefix(string(made), temp) {
		t.Fatalf("it made %q, and ended with %v", made, err)
	}
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if left, _ := os.ReadDir(temp); len(left) == 0 {
			return
		} else if time.Since(start) > 30*time.Second {
			t.Fatalf("%v is left", left)
		}
	}
}
