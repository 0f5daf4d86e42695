package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/settle/settle/internal/verdict/result"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	pageStyle string
)

// HTML renders the outcome as one page that needs no script and no network.
func (o *Outcome) HTML() ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":    func() template.CSS { return template.CSS(pageStyle) },
		"plain":    Plain,
		"clip":     clip,
		"headline": Headline,
		"reasons":  inconclusive,
		"timeline": newTimeline,
		"groups":   fieldGroups,
		"concat":   func(a, b []*Entry) []*Entry { return slices.Concat(a, b) },
		"known":    func(e *Entry) bool { return slices.Contains(o.Known, e) },
	}).Parse(pageText)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = page.Execute(&b, o)
	return escapeControls(b.Bytes()), err
}

// timeline has a column for each moment, in order, and a lane for each actor and each Pod.
type timeline struct {
	ID      string
	Moments []mark
	Lanes   []lane
	// Rows counts the lanes and the clock above them.
	Rows int
	// Ticks are the moments at which the clock is shown.
	Ticks []mark
	// Cycle is the column at which a repeating cycle begins, or 0.
	Cycle int
}

type lane struct {
	Name  string
	Pod   bool
	Row   int
	Marks []mark
}

type mark struct {
	result.Moment
	// Column counts from 1, and Class says how it is drawn.
	Column int
	Class  string
}

// Clock is the moment's time, no finer than a reader needs.
func (m mark) Clock() time.Duration {
	if m.At >= time.Minute {
		return m.At.Round(time.Second)
	}
	return m.At.Round(time.Millisecond)
}

func newTimeline(e *Entry) timeline {
	const tickEvery = 8
	t := timeline{ID: e.ID}
	var actors, pods []lane
	place := func(lanes []lane, name string, pod bool, m mark) []lane {
		i := slices.IndexFunc(lanes, func(l lane) bool { return l.Name == name })
		if i < 0 {
			i, lanes = len(lanes), append(lanes, lane{Name: name, Pod: pod})
		}
		lanes[i].Marks = append(lanes[i].Marks, m)
		return lanes
	}
	for i, moment := range e.Timeline {
		m := mark{moment, i + 1, classOf(moment)}
		if t.Moments, actors = append(t.Moments, m), place(actors, m.Actor, false, m); m.Pod != "" {
			pods = place(pods, m.Pod, true, m)
		}
		if m.InCycle && t.Cycle == 0 {
			t.Cycle = m.Column
		}
		if i%tickEvery == 0 {
			t.Ticks = append(t.Ticks, m)
		}
	}
	t.Lanes, t.Rows = append(actors, pods...), 1
	for i := range t.Lanes {
		t.Rows++
		t.Lanes[i].Row = t.Rows
	}
	return t
}

// classOf reads a moment's text: the actor, the kind, the verb, what it was done to, and any status code.
func classOf(m result.Moment) string {
	words := strings.Fields(m.Text)
	for len(words) < 4 {
		words = append(words, "")
	}
	switch {
	case words[1] == "reconcile":
		return "reconcile"
	case words[1] == "fault" || words[1] == "panic" || words[1] == "exit" || words[1] == "request" && words[len(words)-1] >= "400":
		return "error"
	case words[1] != "request" || words[3] == "events":
		return "other"
	case words[2] == "delete" || words[3] == "pods/eviction":
		return "delete"
	case words[2] == "create" && !strings.Contains(words[3], "/"):
		return "create"
	}
	return "change"
}

// fieldGroup is the fields below one path.
type fieldGroup struct {
	Path           string
	Edited, Missed []string
}

// Total is how many fields the group has.
func (g fieldGroup) Total() int { return len(g.Edited) + len(g.Missed) }

// fieldGroups divides the fields by their paths, going deeper while a group is large.
func fieldGroups(c Coverage) []fieldGroup { return divide(c, "", c.Leaves) }

func divide(c Coverage, prefix string, leaves []string) (groups []fieldGroup) {
	const large, small = 120, 12
	own := fieldGroup{Path: prefix + "…"}
	for len(leaves) > 0 {
		key, _, nested := strings.Cut(strings.TrimPrefix(leaves[0], prefix), ".")
		n := 1
		for nested && n < len(leaves) && strings.HasPrefix(leaves[n], prefix+key+".") {
			n++
		}
		group := &own
		if n > large {
			groups, leaves = append(groups, divide(c, prefix+key+".", leaves[:n])...), leaves[n:]
			continue
		} else if n >= small {
			groups = append(groups, fieldGroup{Path: prefix + key})
			group = &groups[len(groups)-1]
		}
		for _, leaf := range leaves[:n] {
			if c.Reached[leaf] {
				group.Edited = append(group.Edited, leaf)
			} else {
				group.Missed = append(group.Missed, leaf)
			}
		}
		leaves = leaves[n:]
	}
	if own.Total() > 0 {
		groups = slices.Insert(groups, 0, own)
	}
	return groups
}
