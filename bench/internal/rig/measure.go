package rig

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// Number is a count, a ratio or a time.Duration.
type Number interface{ ~int | ~int64 | ~float64 }

// Median returns the middle sample, or zero for none.
func Median[T Number](samples []T) T { return Percentile(samples, 50) }

// Percentile returns the sample that p in a hundred lie below, or zero for none.
func Percentile[T Number](samples []T, p int) T {
	if len(samples) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(samples))[min(len(samples)*p/100, len(samples)-1)]
}

// Time returns how long work took.
func Time(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// Memory is what one process holds, in MB of 10^6 bytes.
type Memory struct {
	Resident  float64
	Private   float64 // mapped by no other process, which counts its program's pages when it runs alone
	Anonymous float64 // backed by no file: what one more copy of the process costs
}

// MemoryOf reads a process's memory from /proc, so it needs Linux.
func MemoryOf(pid int) Memory {
	mb := map[string]float64{}
	for line := range strings.Lines(string(Must(os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))))) {
		var name string
		var kib float64
		if _, err := fmt.Sscan(line, &name, &kib); err == nil {
			mb[name] = kib * 1024 / 1e6
		}
	}
	return Memory{Resident: mb["Rss:"], Private: mb["Private_Clean:"] + mb["Private_Dirty:"], Anonymous: mb["Anonymous:"]}
}
