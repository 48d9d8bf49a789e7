// Package table lays out columns for a terminal. Unlike text/tabwriter, it
// aligns each column its own way, and makes every cell one safe line.
package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"scrimp/internal/safetext"
)

const (
	gap = "  "
	// wrapAt is the length of a wrapped cell's lines.
	wrapAt = 88
	// maxCell cuts a cell that has others after it, so that one long name does not push all rows off the screen.
	maxCell = 60
)

// Table is rows under an optional header.
type Table struct {
	right []bool
	rows  [][]string
}

// New starts a table. A heading that starts with > aligns its column to the
// right. When all headings are empty there is no header.
func New(headings ...string) *Table {
	t := &Table{}
	header := make([]string, len(headings))
	for i, heading := range headings {
		name, right := strings.CutPrefix(heading, ">")
		header[i], t.right = name, append(t.right, right)
	}
	if strings.Join(header, "") != "" {
		t.rows = append(t.rows, header)
	}
	return t
}

// Add adds a row. An int gets thousands separators.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if n, ok := cell.(int); ok {
			cell = safetext.Number(n)
		}
		if row[i] = safetext.Line(fmt.Sprint(cell)); i < len(cells)-1 {
			row[i] = safetext.Cut(row[i], maxCell)
		}
	}
	t.rows = append(t.rows, row)
}

// AddWrapped adds a row of two cells, whose text goes on in more rows when it is long.
func (t *Table) AddWrapped(first any, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && utf8.RuneCountInString(line+word) > wrapAt {
			t.Add(first, line)
			first, line = "", ""
		}
		line += word + " "
	}
	t.Add(first, line)
}

// String returns the rows, each indented and ended by a line feed.
func (t *Table) String() string {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var out strings.Builder
	for _, row := range t.rows {
		padded := slices.Clone(row)
		for i, cell := range row {
			width := -widths[i]
			if i < len(t.right) && t.right[i] {
				width = widths[i]
			}
			padded[i] = fmt.Sprintf("%*s", width, cell)
		}
		out.WriteString(strings.TrimRight(gap+strings.Join(padded, gap), " ") + "\n")
	}
	return out.String()
}
