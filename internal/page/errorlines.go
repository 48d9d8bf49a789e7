package page

import (
	"slices"
	"strconv"
	"strings"

	"scrimp/internal/safetext"
)

// errorLines says where a log reports errors. Lines next to each other count
// as one error.
func errorLines(text string) []fact {
	var starts []int
	// Each search is for a piece that is rare in other lines, which is the quick way
	// through megabytes. The lines that hold one are then looked at in full.
	for _, piece := range []string{"ERR", "FAIL", "FATAL", "CRITICAL", "SEVERE", "Traceback", "Exception", "rror", "panic:", "fatal"} {
		for at := 0; at < len(text); {
			n := strings.Index(text[at:], piece)
			if n < 0 {
				break
			}
			start, end := lineAround(text, at+n)
			if at = end + 1; reportsError(text[start:min(end, start+400)]) {
				starts = append(starts, start)
			}
		}
	}
	slices.Sort(starts)

	var where, first fact
	line, counted, last := 1, 0, -1
	for _, start := range slices.Compact(starts) {
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		if line > last+1 {
			if where.add(strconv.Itoa(line)); where.total == 1 {
				_, end := lineAround(text, start)
				first = factf("The first is: %s", brief(text[start:end], 160))
			}
		}
		last = line
	}
	if where.total == 0 {
		return nil
	}
	where.text, where.entries = safetext.Count(where.total, "error")+", by line", where.entries[:min(len(where.entries), 20)]
	return []fact{where, first}
}

func reportsError(line string) bool {
	return slices.ContainsFunc([]string{
		"ERROR", "ERR!", " ERR ", "[ERR]", "FAIL", "FATAL", "CRITICAL", "SEVERE", "Traceback (", "Exception:", "Exception in ",
		"Error:", "error:", "error[", "[error]", "[Error]", "level=error", "level=fatal", `:"error"`, `: "error"`, `:"fatal"`, "panic:", "fatal:",
	}, func(mark string) bool { return strings.Contains(line, mark) })
}

// lineAround returns the line that holds an offset, without its line feed.
func lineAround(text string, at int) (start, end int) {
	start, end = strings.LastIndexByte(text[:at], '\n')+1, len(text)
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		end = at + n
	}
	return start, end
}
