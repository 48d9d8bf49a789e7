package rig

import (
	"slices"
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

// InTurns returns the median time of each piece of work.
func InTurns(rounds int, works ...func()) []time.Duration {
	samples := make([][]time.Duration, len(works))
	for range rounds {
		for i, work := range works {
			samples[i] = append(samples[i], Time(work))
		}
	}
	medians := make([]time.Duration, len(works))
	for i := range works {
		medians[i] = Median(samples[i])
	}
	return medians
}
