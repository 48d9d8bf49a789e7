package page

import (
	"fmt"
	"sort"
	"strings"

	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

// maxPathDepth is the most steps of a match's path that are written.
const maxPathDepth = 64

// inJSON lists, under its path, the outermost item around each match that is
// small enough to show. The fewer the matches, the larger that may be. A match
// in a long string is listed by its lines.
func (f *finder) inJSON(data, heading string) {
	if strings.Contains(data, `\u`) || strings.Contains(data, `\/`) {
		data = view(rawjson.Minimal(bytesOf(data)))
	}
	spans := f.matches(data, heading)
	small := min(max(12_000/max(len(spans), 1), 1000), 6000)
	end := func(from int) (int, bool) {
		to := valueEnd(data[:min(from+small, len(data))], from)
		return to, to < from+small
	}
	w, shown, introduced := newWalker(data), 0, -1
	for _, m := range spans {
		if m.start < shown || f.full() {
			continue
		}
		w.seek(m.start)
		depth := sort.Search(len(w.frames), func(i int) bool { _, ok := end(w.frames[i].value); return ok })
		// Of a list of items, the one that matches is enough.
		for depth+2 < len(w.frames) && w.frames[depth+1].bracket == '[' {
			depth++
		}
		if i := enclosingItem(w.frames[:min(depth+1, len(w.frames), maxPathDepth)]); i >= 0 && w.frames[i].value != introduced {
			introduced = w.frames[i].value
			fmt.Fprintf(&f.out, "In %s %s\n", shortPath(w, i+1), identity(data[introduced:]))
		}
		before := f.count
		if depth < len(w.frames) {
			shown, _ = end(w.frames[depth].value)
			fmt.Fprintf(&f.out, "%s: %s\n", shortPath(w, depth+1), data[w.frames[depth].value:shown])
			f.count++
			continue
		}
		leaf, path := data[w.from:w.to], shortPath(w, len(w.frames))
		if f.inText(unquote(leaf), path+", by line:\n"); f.count == before { // its name matched
			fmt.Fprintf(&f.out, "%s: %s\n", path, safetext.Cut(leaf, 200))
			f.count++
		}
		shown = w.to
	}
}

func shortPath(w *walker, depth int) string {
	return safetext.Cut(w.path(min(depth, maxPathDepth)), 400)
}

// enclosingItem returns the index of the innermost frame, short of the last,
// whose item is an object in a list, or -1.
func enclosingItem(frames []frame) int {
	for i := len(frames) - 2; i >= 0; i-- {
		if frames[i].bracket == '[' && frames[i+1].bracket == '{' {
			return i
		}
	}
	return -1
}

// identity returns the first short members of the object that data starts
// with, which are likely to say which one it is.
func identity(data string) string {
	var members []member
	window := data[:min(len(data), 64<<10)]
	for name, value := range items(window) {
		if len(members) == 5 {
			break
		}
		if len(name)+len(value) <= 120 && !isContainer(value) && value != "null" && !strings.HasPrefix(value, `"http`) && rawjson.Valid(bytesOf(value)) {
			members = append(members, member{name, value})
		}
	}
	return strings.TrimSuffix(string(encode(members)), "}") + "…}"
}
