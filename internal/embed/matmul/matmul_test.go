package matmul

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(r.IntN(257)-128) / 64 // exact in bfloat16, and so are the sums in float32
	}
	return values
}

// Every kernel, the Go reference included, must give the textbook product and
// write nothing outside its tiles.
func TestKernels(t *testing.T) {
	for _, k := range kernels() {
		t.Run(k.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			var m Matrix
			for range 60 {
				rows, in, out := 1+r.IntN(14), 1+r.IntN(70), 1+r.IntN(70)
				xStride, dstStride := in+r.IntN(3), PadCols(out)+r.IntN(3)
				weights, x := random(r, in*out), random(r, PadRows(rows)*xStride)
				got := random(r, (PadRows(rows)+1)*dstStride)
				want := slices.Clone(got)
				for row := range PadRows(rows) {
					for o := range out {
						for i := range in {
							want[row*dstStride+o] += x[row*xStride+i] * weights[o*in+i]
						}
					}
				}
				m.Pack(weights, in, out, 1, in)
				m.mulAdd(k.tile, got, dstStride, x, xStride, rows)
				if !slices.Equal(got, want) {
					t.Fatalf("%d rows, %d inputs, %d outputs: wrong product", rows, in, out)
				}
			}
		})
	}
}

func TestPackRoundsToNearestEven(t *testing.T) {
	for bits, want := range map[uint32]uint32{0x3F807FFF: 0x3F80, 0x3F808000: 0x3F80, 0x3F808001: 0x3F81, 0xBF818000: 0xBF82} {
		var m Matrix
		if m.Pack([]float32{math.Float32frombits(bits)}, 1, 1, 1, 1); m.Data[0] != want {
			t.Errorf("%#x became %#x, want %#x", bits, m.Data[0], want)
		}
	}
}

func BenchmarkKernels(b *testing.B) {
	const rows, in, out = 18, 384, 1536
	r := rand.New(rand.NewPCG(1, 2))
	var m Matrix
	m.Pack(random(r, in*out), in, out, 1, in)
	x, dst := random(r, rows*in), make([]float32, rows*out)
	for _, k := range kernels() {
		b.Run(k.name, func(b *testing.B) {
			for b.Loop() {
				m.mulAdd(k.tile, dst, out, x, in, rows)
			}
			b.ReportMetric(2*rows*in*out*float64(b.N)/float64(b.Elapsed()), "GFLOPS")
		})
	}
}
