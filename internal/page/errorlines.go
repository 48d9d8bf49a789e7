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
	// Each search is for a piece of reportsError's marks that starts with a rare letter,
	// which is the quick way through megabytes. The lines that hold one are then looked at in full.
	for _, piece := range []string{"RR", "AIL", "ATAL", "CRIT", "VERE", "back (", "xception", "rror", "panic:", "fatal"} {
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

	var lines []int
	line, counted, last := 1, 0, -1
	for _, start := range starts {
		line, counted = line+strings.Count(text[counted:start], "\n"), start
		if line > last+1 {
			lines = append(lines, line)
		}
		last = line
	}
	if lines == nil {
		return nil
	}
	_, end := lineAround(text, starts[0])
	where := spreadFact(safetext.Count(len(lines), "error")+", by line", len(lines), func(i int) string { return strconv.Itoa(lines[i]) })
	return []fact{where, factf("The first is: %s", brief(text[starts[0]:end], 160))}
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
