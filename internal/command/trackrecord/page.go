package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const introduction = `# Track record

Each defect of the reference operators is switched on alone, and the search that ` + "`properties.Check`" + ` runs looks for it with no
hint. ` + "`make track-record`" + ` measures this page and writes it. ` + "`settle list`" + ` says what each defect does.

The search has the settings that a user gets: the default profiles and faults, no ` + "`Strict`" + `, and no answer to any question. The
Jenkins and RBG suites name a previous build. The GitOps suite supplies likely values for five fields whose schema allows any text.

- **Cases** is the median of the cases run up to the first finding. In brackets is the count for each seed that
  has been measured, from seed 0 up. A finding counts only if its case passes with the defect off.
- **Shrunk to** is the first finding's steps, and the plain values left in the spec of its resource. These cases are in
  [testdata/defects](../testdata/defects), and the tests replay them.
- **Shrinking** is the time to shrink and confirm it, as a number of the correct operator's generated cases.
- **Fake** says whether that case fails on the ` + "`fake`" + ` server with the defect and passes without. The fake has the
  simulator's controllers, kubelet and faults around it, so it sees more than a plain fake-client test would.

| Operator | Defect | Caught by | Cases | Shrunk to | Shrinking | Fake |
|---|---|---|---|---|---|---|
`

func page(rows []*row) string {
	var b strings.Builder
	b.WriteString(introduction)
	found, seen := 0, 0
	for _, r := range rows {
		if r.Property == "" {
			fmt.Fprintf(&b, "| %s | `%s` | | %s | | | |\n", r.Operator, r.Defect, describeCases(r.Cases))
			continue
		}
		fake := "misses it"
		if found++; r.FakeSeesIt {
			fake = "sees it"
			seen++
		}
		fmt.Fprintf(&b, "| %s | `%s` | `%s` | %s | %s, %s | %d | %s |\n", r.Operator, r.Defect, r.Property, describeCases(r.Cases), count(r.Steps, "step"), count(r.Values, "value"), r.Shrinking, fake)
	}
	fmt.Fprintf(&b, "\nThe search finds %d of the %d defects. The fake sees %d.\n", found, len(rows), seen)
	return b.String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func describeCases(cases []int) string {
	if len(cases) == 0 {
		return "not measured"
	}
	show := func(n int) string {
		if n == math.MaxInt {
			return "not found"
		}
		return strconv.Itoa(n)
	}
	var each []string
	sorted := slices.Clone(cases)
	for i, n := range cases {
		if n == notFound {
			sorted[i] = math.MaxInt
		}
		each = append(each, show(sorted[i]))
	}
	slices.Sort(sorted)
	return fmt.Sprintf("**%s** (%s)", show(sorted[len(sorted)/2]), strings.Join(each, ", "))
}
