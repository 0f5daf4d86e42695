package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/fieldpath"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/scenarios/internal/paste"
	"github.com/settle/settle/scenarios/internal/row"
)

// maxFragments bounds the blocks of one input for which a place is sought.
const maxFragments = 200

var (
	helmProse = regexp.MustCompile(`(?i)\bvalues\.ya?ml|\b(?:helm|chart)\b.*\bvalues\b|\bvalues\b.*\b(?:helm|chart)\b`)
	helmKey   = regexp.MustCompile(`^(?:replicaCount|fullnameOverride|nameOverride|global|installCRDs|enabled|pullPolicy|repository|tag|create)$`)
)

// fragment handles a block that does not say what kind it is.
func (im *importer) fragment(b paste.Block, p *piece, from origin, repairs document.Notes) error {
	line := b.Line()
	helm := slices.ContainsFunc(b.Prose[max(len(b.Prose)-4, 0):], func(r row.Row) bool { return helmProse.MatchString(r.Text) })
	if im.fragments++; im.fragments > maxFragments {
		return document.Errorf(line, "the number of fragments is %w of %d", document.ErrLimit, maxFragments)
	}
	if p.Value == nil {
		if err := im.chargeRebuild(p.rows); err != nil {
			return err
		}
	} else if from.elided {
		dropNulls(p.Value)
	}
	var found []placement
	if !helm || p.isTop() {
		for _, base := range im.bases() {
			if err := im.chargeCopy(base.fields, line); err != nil {
				return err
			}
			found = append(found, p.placements(base, im.catalog.Of(base.kind))...)
		}
	}
	if len(found) == 0 {
		im.leaveOutFragment(p, helm, line)
		return nil
	}
	slices.SortStableFunc(found, placement.compare)
	found, rival := im.chooseKind(found)
	best := found[0]
	if rival != "" {
		im.leaveOut(line, fmt.Sprintf("a fragment that fits both %s and %s", best.base.kind.Kind, rival), "name the operator (--operator)")
		return nil
	}
	o, whole := object.New(best.top, line), false
	if len(best.path) == 0 && best.top["spec"] != nil && !from.elided && from.side == paste.NoDiff {
		whole = o.GetName() != "" || best.base.fields == nil
	}
	switch {
	case whole:
		o.SetGroupVersionKind(best.base.kind)
		repairs.Addf(line, "the kind is missing: took %s, whose schema fits", best.base.kind.Kind)
	case best.base.fields == nil:
		im.leaveOut(line, fmt.Sprintf("a fragment of a %s", best.base.kind.Kind), "give a sample to lay it over (--sample)")
		return nil
	default:
		var err error
		if o, err = im.lay(best, from, line); err != nil {
			return err
		}
		repairs.Addf(line, "laid this fragment over %s%s%s", best.base, best.where(" at "), alternatives(found))
		from.elided = false
	}
	if p.Value == nil {
		repairs.Addf(line, "rebuilt the indentation from the schema of %s", best.base.kind.Kind)
	}
	im.Notes.Add(repairs)
	im.Notes.Add(best.notes)
	from.nodeAt = best.nodeAt
	return im.add(o, from)
}

// lay returns the object that a fragment makes of its base.
func (im *importer) lay(p placement, from origin, line int) (object.Object, error) {
	base := object.New(p.base.fields, line)
	// A new case starts from the first state of the last, and not from its end.
	if err := im.maybeStartCase(base, true); err != nil {
		return base, err
	}
	if previous, exists := im.latest[base.ID()]; exists {
		base = previous
	} else if p.base.shown {
		previous := im.done[len(im.done)-1]
		base = previous[slices.IndexFunc(previous, func(o object.Object) bool { return o.ID() == base.ID() })]
	}
	fields := base.Desired()
	if from.side == paste.After && im.removed != nil {
		subtract(fields, im.removed, p.top)
	}
	if im.removed = nil; from.side == paste.Before {
		im.removed = p.top
	}
	return object.New(im.merge(fields, p.top, p.base.kind, !p.base.shown, line), line), nil
}

func alternatives(found []placement) string {
	var others []fieldpath.Path
	for _, rival := range found[1:] {
		if len(rival.path) > 0 {
			others = append(others, rival.path)
		}
	}
	if len(others) == 0 {
		return ""
	}
	return "; ambiguous: it also fits at " + object.List(others)
}

func (im *importer) leaveOutFragment(p *piece, helm bool, line int) {
	if p.keys[0] == "spec" && im.lastCustom.Unstructured != nil {
		im.incomplete(line, "a spec that fits none of the resources before it is left out")
	}
	const render = "render the chart with helm template and import the result"
	switch {
	case p.keys[0] == "status":
		im.leaveOut(line, "a status without its object", "")
	case (helm || p.helm) && !p.isTop():
		im.leaveOut(line, "Helm values", render)
	case p.err != nil:
		im.leaveOut(cmp.Or(document.LineOf(p.err), line), fmt.Sprintf("a fragment that cannot be read: %v", p.err), "")
	case p.isTop():
		im.leaveOut(line, "a fragment that fits no known CRD", "give its CRD (--crd) and a sample (--sample)")
	default:
		im.leaveOut(line, "YAML that fits no known CRD, perhaps Helm values", "if so, "+render)
	}
}

// base is what a fragment can be laid over. It may be no more than a kind.
type base struct {
	kind   schema.GroupVersionKind
	fields map[string]any
	// shown says that it comes from the text, and is not a sample.
	shown bool
}

func (b base) String() string {
	if b.shown {
		return object.New(b.fields, 0).String()
	}
	return "the sample " + object.New(b.fields, 0).String()
}

// bases lists the custom resources of the current case, one of each kind and the latest first. If
// there is none it lists the known kinds, with their samples.
func (im *importer) bases() []base {
	var bases []base
	steps := im.current
	if im.lastCustom.Unstructured == nil && len(im.done) > 0 {
		steps = im.done[len(im.done)-1]
	}
	for _, o := range slices.Backward(steps) {
		kind := o.GroupVersionKind()
		if im.catalog.IsCustom(kind) && !slices.ContainsFunc(bases, func(b base) bool { return b.kind == kind }) {
			bases = append(bases, base{kind, o.Object, true})
		}
	}
	if len(bases) > 0 {
		return bases
	}
	for _, kind := range im.catalog.Custom {
		b := base{kind: kind, fields: im.sampleOf(kind)}
		if i := slices.IndexFunc(bases, func(other base) bool { return other.kind.GroupKind() == kind.GroupKind() }); i < 0 {
			bases = append(bases, b)
		} else if bases[i].fields == nil && b.fields != nil {
			bases[i] = b
		}
	}
	return bases
}

// chooseKind keeps the placements in one kind. Where several fit as well, that
// is one that the text shows or names, or the only one with a sample.
func (im *importer) chooseKind(found []placement) (chosen []placement, rival string) {
	for _, wanted := range []func(placement) bool{
		func(p placement) bool { return p.base.shown || im.mentions(p.base.kind.Kind) },
		func(p placement) bool { return p.misfits == found[0].misfits },
		func(p placement) bool { return p.base.shown && p.base.kind == found[0].base.kind },
		func(p placement) bool { return p.base.fields != nil },
	} {
		if kept := slices.DeleteFunc(slices.Clone(found), func(p placement) bool { return !wanted(p) }); len(kept) > 0 {
			found = kept
		}
	}
	for _, p := range found {
		if p.base.kind != found[0].base.kind {
			return found, p.base.kind.Kind
		}
	}
	return found, ""
}

func (im *importer) mentions(word string) bool {
	if _, known := im.mentioned[word]; !known {
		im.mentioned[word] = strings.Contains(im.text, word)
	}
	return im.mentioned[word]
}
