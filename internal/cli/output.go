package cli

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"scrimp/internal/rawjson"
)

// printJSON writes a report for --json. Raw values in it keep their order and digits.
func printJSON(w io.Writer, report any) error {
	data := rawjson.Marshal(report)
	if err := data.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s\n", data)
	return err
}
