// Package e2e tests the built binary from outside. Files with the e2e build
// tag use the real servers and clients that .ci/tools installs, and run
// through .ci/offline.
package e2e

import (
	"testing"

	"scrimp/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }
