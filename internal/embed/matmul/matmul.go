// Package matmul multiplies float32 rows by bfloat16 matrices.
//
// It is the one hot loop of an embedding model. A query has few rows, so its
// time goes as much to reading the weights as to arithmetic: bfloat16 halves
// the reading, and becomes float32 with one shift or mask. Sums are float32.
//
// The kernel is AVX-512, AVX2 or NEON where the processor has it, and plain Go
// elsewhere. Their results differ only by rounding.
package matmul

import "math"

// One call of a kernel makes a tile of this many rows and columns.
const (
	TileRows = 6
	TileCols = 32
	half     = TileCols / 2
)

// Matrix maps In inputs, one at least, to Out outputs.
//
// Data is a panel for each TileCols outputs. A panel holds 16 words for each
// input: word j has output j in its low half and output j+16 in its high half.
type Matrix struct {
	In, Out int
	Data    []uint32
}

// PadRows rounds a number of rows up to whole tiles.
func PadRows(n int) int { return (n + TileRows - 1) / TileRows * TileRows }

// PadCols rounds a number of outputs up to whole tiles.
func PadCols(n int) int { return (n + TileCols - 1) / TileCols * TileCols }

// Words is the length of the Data of a matrix of that shape.
func Words(in, out int) int { return in * PadCols(out) / 2 }

// Reset makes m a matrix of zeros. It reuses m's memory.
func (m *Matrix) Reset(in, out int) {
	m.In, m.Out = in, out
	m.Data = append(m.Data[:0], make([]uint32, Words(in, out))...)
}

// Set gives an output, whose weights are still zero, the weight src[i*stride]
// from each input i, rounded to bfloat16.
func (m *Matrix) Set(output int, src []float32, stride int) {
	column := m.Data[output/TileCols*m.In*half+output%half:]
	shift := uint(output%TileCols/half*16) & 31
	for i := range m.In {
		bits := math.Float32bits(src[i*stride])
		column[i*half] |= (bits + 0x7FFF + bits>>16&1) >> 16 << shift
	}
}

// Pack makes m the matrix whose weight from input i to output o is src[i*inStride+o*outStride].
func (m *Matrix) Pack(src []float32, in, out, inStride, outStride int) {
	m.Reset(in, out)
	for o := range out {
		m.Set(o, src[o*outStride:], inStride)
	}
}

// MulAdd adds x times m to dst. Rows of dst and x start dstStride and xStride
// apart. It works in whole tiles, so both must have room for PadRows(rows)
// rows, and a row of dst for PadCols(m.Out) values.
func (m *Matrix) MulAdd(dst []float32, dstStride int, x []float32, xStride, rows int) {
	m.mulAdd(kernels()[0].tile, dst, dstStride, x, xStride, rows)
}

// Mul returns one row times m.
func (m *Matrix) Mul(x []float32) []float32 {
	dst := make([]float32, TileRows*PadCols(m.Out))
	m.MulAdd(dst, PadCols(m.Out), x, 0, 1) // with no stride, x is every row of the tile
	return dst[:m.Out]
}

func (m *Matrix) mulAdd(tile tileFunc, dst []float32, dstStride int, x []float32, xStride, rows int) {
	for col := 0; col < m.Out; col += TileCols {
		panel := m.Data[col/2*m.In:][:half*m.In]
		for row := 0; row < rows; row += TileRows {
			// Slicing to the full extent is the bounds check of the assembly.
			tile(dst[row*dstStride+col:][:(TileRows-1)*dstStride+TileCols], dstStride,
				x[row*xStride:][:(TileRows-1)*xStride+m.In], xStride, panel)
		}
	}
}

// tileFunc adds TileRows rows of x times one panel, which is not empty, to dst.
type tileFunc func(dst []float32, dstStride int, x []float32, xStride int, panel []uint32)

type kernel struct {
	name string
	tile tileFunc
}

// Kernel names the kernel that this processor runs.
func Kernel() string { return kernels()[0].name }

// tileGo is the reference that the other kernels are tested against.
func tileGo(dst []float32, dstStride int, x []float32, xStride int, panel []uint32) {
	for row := range TileRows {
		sums := (*[TileCols]float32)(dst[row*dstStride:])
		for i, v := range x[row*xStride:][:len(panel)/half] {
			for j, pair := range (*[half]uint32)(panel[i*half:]) {
				sums[j] += v * math.Float32frombits(pair<<16)
				sums[j+half] += v * math.Float32frombits(pair&0xFFFF0000)
			}
		}
	}
}
