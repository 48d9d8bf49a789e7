// Package early starts the worker of "scrimp run" before the program's other
// packages initialize. The two starts are most of a short script's time, and
// this way they overlap. Import it for that effect.
//
// Go initializes a package once its imports are ready, so this one must import
// little. A worker that is never used ends with its parent.
package early

import (
	"os"

	"scrimp/internal/worker"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "run" {
		worker.StartAhead("script")
	}
}
