package install

import (
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"scrimp/internal/config"
	"scrimp/internal/edit"
	"scrimp/internal/rawjson"
)

// undoSteps takes back the selected records of a file's steps, the newest
// first. A file that is as a step left it gets that step's backup.
func undoSteps(data []byte, steps []*step, selects func(record) bool) ([]byte, error) {
	for _, s := range slices.Backward(steps) {
		records := slices.DeleteFunc(slices.Clone(s.Records), func(r record) bool { return !selects(r) })
		original, known := s.original()
		switch {
		case data == nil || known && sameBytes(data, original):
		case known && digest(data) == s.Written && len(records) == len(s.Records):
			data = original
		case len(records[0].Path) > 0:
			undone, err := s.undo(data, records)
			if err != nil {
				return nil, err
			}
			data = undone
		}
	}
	return data, nil
}

// undo takes records back in a file that has been edited since the step.
func (s *step) undo(data []byte, records []record) ([]byte, error) {
	doc, err := edit.Parse(s.File, data)
	if err != nil {
		return nil, err
	}
	// The newest goes first, but entries that were moved come back in their old order.
	ordered := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return r.After != nil })
	for _, r := range slices.Backward(records) {
		if r.After != nil {
			ordered = append(ordered, r)
		}
	}
	for _, r := range ordered {
		if err := r.undo(doc, s.Config); err != nil {
			return nil, &config.Error{Path: s.File, Problem: err.Error()}
		}
	}
	// A merge of lines also brings back the old layout, where it comes to the same values.
	for _, text := range [][]byte{s.mergeLines(data), doc.Bytes()} {
		if again, err := edit.Parse(s.File, text); text != nil && err == nil && same(again.Get(nil), doc.Get(nil)) {
			return text, nil
		}
	}
	return nil, &config.Error{Path: s.File, Problem: "scrimp cannot undo entries that are written this way, so the file is left alone"}
}

// mergeLines returns the step's backup with the changes of lines that led from
// the step's result to data. It is nil where those touch the step's own lines.
func (s *step) mergeLines(data []byte) []byte {
	original, _ := s.original()
	doc, err := edit.Parse(s.File, original)
	if original == nil || err != nil {
		return nil
	}
	written, err := (&Change{Path: s.File, records: s.Records}).edited(doc)
	if err != nil || digest(written) != s.Written {
		return nil
	}
	edits, ok := udiff.Merge(udiff.Lines(string(written), string(original)), udiff.Lines(string(written), string(data)))
	if !ok {
		return nil
	}
	merged, _ := udiff.ApplyBytes(written, edits)
	return merged
}

// undo takes one record back in a file that has been edited since, and keeps those edits.
func (r record) undo(doc edit.Doc, inConfig bool) error {
	now, d := doc.Get(r.Path), dialectOf(r.Client)
	want := now
	switch before := rawjson.AsObject(r.Before); {
	case r.After == nil: // moved to a gateway. Its name may have been used again
		if now == nil {
			want = r.Before
		}
	case now == nil:
	case same(now, r.After):
		want = r.Before
	case inConfig || d.flags(rawjson.AsObject(now)) == nil: // it is the user's now
	case r.Before == nil:
		want = nil
	case d.flags(before) != nil: // an update of an entry that ran scrimp already
		want = merge(r.After, r.Before, now)
	default:
		want = merge(d.unwrapped(rawjson.AsObject(r.After), before).JSON(), r.Before, d.unwrapped(rawjson.AsObject(now), before).JSON())
	}
	return rewrite(doc, r.Path, now, want)
}
