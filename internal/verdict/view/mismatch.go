package view

import "github.com/settle/settle/internal/base/fieldpath"

// Mismatch is a place at which a live child differs from the one that it should
// be like. Old is that one's value, and New the live one.
type Mismatch struct {
	fieldpath.Difference
	Live, Wanted *Child
}

// LastKey is the name of the field that differs.
func (m Mismatch) LastKey() string {
	if len(m.Path) == 0 {
		return ""
	}
	return m.Path[len(m.Path)-1].Key
}

// InPod reports whether m is in a Pod, or in the template of one.
func (m Mismatch) InPod() bool {
	return m.Live.Kind == "Pod" || TemplatePath.Covers(m.Path) || jobTemplatePath.Covers(m.Path)
}

// Imbalance is a child of which a state has too many or too few.
type Imbalance struct {
	// Child is one of the odd ones: the live state's if it has more.
	*Child
	Have, Want int
}

// Extra reports whether the live state has more.
func (i Imbalance) Extra() bool { return i.Have > i.Want }
