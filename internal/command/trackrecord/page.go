package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const introduction = `# Planted defects

Each defect of the reference operators is switched on alone, and the default search of ` + "`properties.Check`" + ` looks for it with no
hint. ` + "`make track-record`" + ` measures this page and writes it. ` + "`settle list`" + ` says what each defect does.

The search has the settings that a user gets: 100 generated cases, the default profiles and faults, no ` + "`Strict`" + `, and no answer to any
question. The Jenkins and RBG suites name a previous build, and one sample of RBG has a HorizontalPodAutoscaler. The GitOps suite supplies likely values for five fields whose schema allows any text.

Each search is a new process, and its time is processor time from the start of that. The release ` + release + ` is built beside it and
takes turns with it. The release's search is stopped at the first case that ends after %s, which a time with ">" means.

- **Cases** and **Seconds** are those of the seed with the median time, up to the first finding. In brackets are the cases of each seed, from 0 up.
  A finding counts only if its case passes with the defect off.
- **Shrunk to** is the first finding's steps, and the plain values left in the spec of its resource. These cases are in
  [testdata/defects](../testdata/defects), and the tests replay them. **Runs** is how many it took to shrink and confirm.
- **Fake** says whether that case fails on the ` + "`fake`" + ` server with the defect and passes without. The fake has the
  simulator's controllers, kubelet and faults around it, so it sees more than a plain fake-client test would.

| Operator | Defect | Caught by | Cases | Seconds | The release's | Shrunk to | Runs | Fake |
|---|---|---|---|---|---|---|---|---|
`

const throughput = `
## Judged edits

This is the whole default search of each correct operator, with seed 0. The release's count includes held edits, and today's does not.

| Operator | Cases | Refused | Judged edits | For each second | The release's | Times as many |
|---|---|---|---|---|---|---|
`

func page(rows []*row) string {
	var b, rates strings.Builder
	fmt.Fprintf(&b, introduction, *patience)
	var defects, always, seen int
	var now, released []attempt
	for _, r := range rows {
		switch {
		case len(r.Now) == 0:
		case r.Defect == correct:
			rate, was := float64(r.Now[0].Edits)/r.Now[0].Seconds, float64(r.Released[0].Edits)/r.Released[0].Seconds
			fmt.Fprintf(&rates, "| %s | %d | %d | %d | %.1f | %.1f | **%.1f** |\n", r.Operator, r.Now[0].Cases, r.Now[0].Refused, r.Now[0].Edits, rate, was, rate/was)
		default:
			if defects++; !slices.ContainsFunc(r.Now, func(a attempt) bool { return !a.Found }) {
				always++
			}
			if r.FakeSeesIt {
				seen++
			}
			if len(r.Released) > 0 {
				now, released = append(now, median(r.Now)), append(released, median(r.Released))
			}
			b.WriteString(r.line())
		}
	}
	fmt.Fprintf(&b, "\nThe search finds %d of the %d defects on every seed. The fake sees %d.\n", always, defects, seen)
	if len(now) > 0 {
		fmt.Fprintf(&b, "Over the %d that the release has too, the median is %s s against its %s s, a ratio of %.2f.\n",
			len(now), median(now).time(), median(released).time(), median(now).Seconds/median(released).Seconds)
	}
	return b.String() + throughput + rates.String()
}

func (r *row) line() string {
	var each []string
	for _, a := range r.Now {
		each = append(each, a.cases())
	}
	property, released, shrunk := "", "", "| |"
	if len(r.Released) > 0 {
		released = median(r.Released).time()
	}
	if r.Property != "" {
		property = "`" + r.Property + "`"
		shrunk = fmt.Sprintf("%s, %s | %d | %s", count(r.Steps, "step"), count(r.Values, "value"), r.Shrinking, map[bool]string{true: "sees it", false: "misses it"}[r.FakeSeesIt])
	}
	return fmt.Sprintf("| %s | `%s` | %s | **%s** (%s) | %s | %s | %s |\n",
		r.Operator, r.Defect, property, median(r.Now).cases(), strings.Join(each, ", "), median(r.Now).time(), released, shrunk)
}

// median counts a search that found nothing as longer than any that did.
func median(all []attempt) attempt {
	length := func(a attempt) float64 {
		if !a.Found {
			return a.Seconds + time.Hour.Seconds()
		}
		return a.Seconds
	}
	return slices.SortedFunc(slices.Values(all), func(a, b attempt) int { return cmp.Compare(length(a), length(b)) })[len(all)/2]
}

func (a attempt) cases() string {
	if !a.Found {
		return "not found"
	}
	return strconv.Itoa(a.Cases)
}

func (a attempt) time() string {
	if !a.Found {
		return fmt.Sprintf(">%.0f", a.Seconds)
	}
	return fmt.Sprintf("%.1f", a.Seconds)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
