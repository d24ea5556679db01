package encoder

import (
	"math"
	"slices"
	"sync"
)

// Products are worked out in tiles of this many rows and columns, which fill the vector registers.
const tileRows, panelWidth = 6, 16

// matrix holds signed bytes in panels of panelWidth outputs, and each output's scale and bias.
type matrix struct {
	steps        []byte
	scales, bias []float32
}

// apply sets the first rows of y to those of x times the matrix. The panel is scratch space.
func (m matrix) apply(y, x []float32, rows int, panel []float32) {
	out := len(m.bias)
	in := len(m.steps) / out
	panel = panel[:in*panelWidth]
	for first := 0; first < out; first += panelWidth {
		widen(panel, m.steps[first*in:][:len(panel)])
		multiply(y[first:], out, x, in, rows, panel)
	}
	for row := range slices.Chunk(y[:rows*out], out) {
		for i, scale := range m.scales {
			row[i] = row[i]*scale + m.bias[i]
		}
	}
}

// multiply sets panelWidth columns of y to x times the panel. Strides are the distance between rows.
// Both need room for rows rounded up to whole tiles, and what the extra rows hold does not matter.
func multiply(y []float32, yStride int, x []float32, xStride, rows int, panel []float32) {
	terms := len(panel) / panelWidth
	for row := 0; row < rows; row += tileRows {
		// The slices' ends are checked here, since assembly cannot.
		tile(y[row*yStride:(row+tileRows-1)*yStride+panelWidth], yStride, x[row*xStride:(row+tileRows-1)*xStride+terms], xStride, panel)
	}
}

// tile and widen are replaced by vector instructions where the processor has them.
var tile, widen = vectorised()

func plainTile(y []float32, yStride int, x []float32, xStride int, panel []float32) {
	for row := range tileRows {
		for first := 0; first < panelWidth; first += 4 {
			var a, b, c, d float32
			for term, value := range x[row*xStride:][:len(panel)/panelWidth] {
				w := panel[term*panelWidth+first:][:4]
				a, b, c, d = a+value*w[0], b+value*w[1], c+value*w[2], d+value*w[3]
			}
			copy(y[row*yStride+first:], []float32{a, b, c, d})
		}
	}
}

func plainWiden(to []float32, steps []byte) {
	for i, step := range steps {
		to[i] = float32(int8(step))
	}
}

func softmax(scores []float32, scale float64) {
	top, sum := slices.Max(scores), float32(0)
	for i, score := range scores {
		scores[i] = float32(math.Exp(float64(score-top) * scale))
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
}

// The normal distribution function is tabled this finely, this far each way. math.Erf would be called half a million times a pick.
const tableSteps, tableReach = 256, 6

var normalTable = sync.OnceValue(func() *[2*tableReach*tableSteps + 2]float32 {
	var table [2*tableReach*tableSteps + 2]float32
	for i := range table {
		table[i] = float32(1+math.Erf((float64(i)/tableSteps-tableReach)/math.Sqrt2)) / 2
	}
	return &table
})

func gelu(values []float32) {
	table := normalTable()
	for i, value := range values {
		switch at := (value + tableReach) * tableSteps; {
		case value < -tableReach:
			values[i] = 0
		case value < tableReach:
			below := int(at)
			values[i] = value * (table[below] + (table[below+1]-table[below])*(at-float32(below)))
		}
	}
}
