package importer

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/settle/settle/internal/base/document"
	"github.com/settle/settle/internal/base/object"
	"github.com/settle/settle/scenarios/internal/paste"
	"github.com/settle/settle/scenarios/internal/row"
)

// timeline gathers objects into cases.
type timeline struct {
	done    [][]object.Object
	current []object.Object
	// latest and dumps hold the state of each object in the current case.
	latest map[object.ID]object.Object
	dumps  map[object.ID]dump
	// dropped holds the unknown fields that each object was last shown with.
	dropped map[object.ID]map[string]any
	// firstCustom and lastCustom are of the current case, if it has any yet.
	firstCustom, lastCustom object.Object
	cue                     cue
}

func newTimeline(done [][]object.Object, c cue) timeline {
	return timeline{done: done, cue: c, latest: map[object.ID]object.Object{}, dumps: map[object.ID]dump{}, dropped: map[object.ID]map[string]any{}}
}

// cue is what the prose says about the manifest that follows it.
type cue struct {
	// heading and creation are the lines of "Case 2" and of "Create a ...".
	heading, creation int
	edit              bool
}

var (
	caseHeading = regexp.MustCompile(`(?i)^[\W\d]*(?:(?:for|in|and) )?(?:the )?(?:(?:test )?(?:case|scenario|example|repro(?:duction|ducer)?|bug|problem|variant) ?#?(?:\d{1,2}|[a-d]|one|two|three)\b|(?:another|a different|a separate|second|third) (?:case|scenario|example|repro\w*|way)\b)`)
	creation    = regexp.MustCompile(`(?i)(?:^[\W\d]*|[.,] |\b(?:i|we|you|then|now|first|next|and|kubectl) )(?:re-?)?(?:create|deploy)(?:e?d)?\b( another| a second| an additional| one more)?`)
	editing     = regexp.MustCompile(`(?i)\b(?:(?:updat|chang|remov|upgrad|scal)(?:e|ed|ing)|(?:edit|patch|add|switch|bump)(?:ed|ing)?|modif(?:y|ied)|set)\b`)
)

// hear reads the prose before a block. Of creating and editing, the last to be mentioned counts.
func (t *timeline) hear(prose []row.Row) {
	const nearby, longest = 40, 1000
	for _, r := range prose[max(len(prose)-nearby, 0):] {
		text := r.Text[:min(len(r.Text), longest)]
		if strings.TrimSpace(text) == "" {
			continue
		}
		if caseHeading.MatchString(text) {
			t.cue = cue{heading: r.Line}
		}
		created := creation.FindAllStringSubmatchIndex(text, -1)
		if len(created) > 0 {
			last := created[len(created)-1]
			t.cue.creation, t.cue.edit, text = 0, false, text[last[1]:]
			if last[2] < 0 {
				t.cue.creation = r.Line
			}
			// "Create it with x set" edits nothing, and "create it, then set x" does.
			_, text, _ = strings.Cut(text, "then ")
		}
		if editing.MatchString(text) {
			t.cue.creation, t.cue.edit = 0, true
		}
	}
}

// maybeStartCase starts a new case if the prose before o asks for one.
func (im *importer) maybeStartCase(o object.Object, custom bool) error {
	cue := im.cue
	if im.cue.heading = 0; custom {
		im.cue.creation, im.cue.edit = 0, false
	}
	first, line := im.firstCustom, cue.heading
	if line == 0 && custom && slices.ContainsFunc(im.current, func(earlier object.Object) bool { return earlier.GetKind() == o.GetKind() }) {
		line = cue.creation
	}
	if line == 0 || first.Unstructured == nil {
		return nil
	}
	im.Notes.Addf(line, "took this to start case %d", len(im.done)+2)
	previous, latest := im.current, im.latest
	im.timeline = newTimeline(append(im.done, previous), im.cue)
	for _, earlier := range previous {
		custom := im.catalog.IsCustom(earlier.GroupVersionKind())
		needed := !custom && latest[earlier.ID()] == earlier || earlier == first && cue.edit && o.ID() == first.ID()
		if needed {
			if err := im.chargeCopy(earlier.Object, o.Line); err != nil {
				return err
			}
			im.Notes.Addf(line, "this case also starts with %s of line %d", earlier, earlier.Line)
			im.push(earlier, custom)
		}
	}
	return nil
}

func (t *timeline) push(o object.Object, custom bool) {
	t.current, t.latest[o.ID()] = append(t.current, o), o
	if custom {
		if t.lastCustom = o; t.firstCustom.Unstructured == nil {
			t.firstCustom = o
		}
	}
}

// append adds o to the current case, unless a report only shows it again.
func (im *importer) append(o object.Object, custom bool, from origin, dropped map[string]any) {
	previous, exists := im.latest[o.ID()]
	if before := im.dropped[o.ID()]; exists && !from.quoted && len(before)+len(dropped) > 0 && !reflect.DeepEqual(before, dropped) && sameButForStatus(previous, o) {
		im.incomplete(o.Line, "the edit of %s changes only fields that are not in the schema", o)
	}
	im.dropped[o.ID()] = dropped
	if exists && !im.wellFormed {
		same := func(earlier object.Object) bool { return earlier.ID() == o.ID() && sameButForStatus(earlier, o) }
		if same(previous) || from.quoted && slices.ContainsFunc(im.current, same) {
			if from.side != paste.Before {
				im.Notes.Addf(o.Line, "left out %s, which asks for nothing that was not applied before", o)
			}
			return
		}
		im.Notes.Addf(o.Line, "took this for an edit of %s at %s", o, object.List(object.Differences(previous.Desired(), o.Desired())))
	}
	im.push(o, custom)
}

func sameButForStatus(a, b object.Object) bool { return reflect.DeepEqual(a.Desired(), b.Desired()) }

func (im *importer) finish() [][]object.Object {
	if im.firstCustom.Unstructured != nil {
		return append(im.done, im.current)
	}
	if len(im.done) > 0 {
		line := 0 // the object that started the case may itself have been left out
		if len(im.current) > 0 {
			line = im.current[len(im.current)-1].Line
		}
		im.Notes.Addf(line, "left out the last case, which has no custom resource")
	}
	return im.done
}

// chargeCopy bounds what a short text can make of a long one by having it repeated.
func (im *importer) chargeCopy(value any, line int) error {
	if im.copiedBytes += size(value); im.copiedBytes > document.MaxBytes {
		return document.Errorf(line, "what fragments and cases repeat of earlier objects is %w of %d MiB", document.ErrLimit, document.MaxBytes>>20)
	}
	return nil
}

// size is about the length of value as YAML.
func size(value any) int {
	text, _ := json.Marshal(value) // it came from a document
	return len(text)
}
