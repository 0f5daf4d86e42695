package child

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestClockShowsRealTimesThatNeverChange(t *testing.T) {
	epoch := time.Now().AddDate(10, 0, 0).UTC().Truncate(time.Hour)
	c := &Clock{Epoch: epoch}
	show := func(key string, stamp, now time.Time) time.Time {
		out := string(c.translate(fmt.Appendf(nil, `{"a":"Z",%q:%q}`, key, stamp.Format(time.RFC3339)), now))
		shown, err := time.Parse(time.RFC3339, strings.Split(out, `"`)[7])
		if err != nil {
			t.Fatal(out)
		}
		return shown
	}
	later, past := epoch.Add(time.Hour), time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	created, due := show("creationTimestamp", epoch, epoch), show("deletionTimestamp", epoch.Add(30*time.Second), epoch)
	if created.After(time.Now()) || created.Before(time.Now().Add(-time.Hour)) || due.Sub(created) != 30*time.Second {
		t.Errorf("created %v, due %v", created, due)
	}
	for _, pair := range [][2]time.Time{
		{show("creationTimestamp", epoch, later), created},
		{show("deletionTimestamp", epoch.Add(30*time.Second), later), due},
		{show("creationTimestamp", past, later), past},
		{show("expires", epoch, later), epoch},
	} {
		if !pair[0].Equal(pair[1]) {
			t.Errorf("got %v, want %v", pair[0], pair[1])
		}
	}
}

func TestOutputIsCutIntoBoundedLines(t *testing.T) {
	var o LineCutter
	got := slices.Concat(o.Add([]byte("on")), o.Add([]byte("e\r\n\n"+strings.Repeat("x", 2*maxLineLength)+"\nlast")), o.flush())
	if want := []string{"one", strings.Repeat("x", maxLineLength), "last"}; !slices.Equal(got, want) {
		t.Errorf("got %.20q", got)
	}
}

func TestComplaintsInEachStyleOfLog(t *testing.T) {
	for line, want := range map[string]string{
		`{"level":"error","msg":"Reconciler error","error":"no \"room\""}`: `no "room"`,
		"2026-01-01\tERROR\tReconciler error\t{\"error\": \"no room\"}":    "no room",
		`E0101 00:00:00.0 1 main.go:1] "failed" err="no room"`:             "no room",
		`[2026-01-01] kopf.objects [ERROR   ] no room`:                     `[2026-01-01] kopf.objects [ERROR   ] no room`,
		`{"level":"info","msg":"retrying","error":"no room"}`:              "",
	} {
		if got, _ := Complaint(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestOnlyJSONIsAccepted(t *testing.T) {
	for accept, want := range map[string]string{
		"application/vnd.kubernetes.protobuf, */*":                                  "application/json",
		"application/vnd.kubernetes.protobuf;as=X,application/json;as=X,text/plain": "application/json;as=X",
	} {
		if got := onlyJSON(accept); got != want {
			t.Errorf("%s: got %s", accept, got)
		}
	}
}
