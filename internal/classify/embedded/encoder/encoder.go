// Package encoder runs the small transformer that reads a turn's meaning. tools/train makes its weights, and must
// agree with the shapes here.
package encoder

import (
	"encoding/binary"
	"math"
	"sync"
)

// Outputs is the number of logits that the encoder gives for a turn.
const Outputs = 29

const (
	width     = 384
	depth     = 6
	heads     = 12
	headWidth = width / heads
	inner     = 4 * width
)

// Encoder is a BERT model. It is safe for concurrent use.
type Encoder struct {
	// pieces holds each piece's embedding at four bits, in steps of its scale.
	pieces           []byte
	pieceScales      []float32
	positions, parts []float32
	embedded         layerNorm
	layers           [depth]layer
	head, headBias   []float32
}

type layer struct {
	attend, mix, up, down matrix
	mixed, done           layerNorm
}

type layerNorm struct{ scales, offsets []float32 }

// file hands out the weights in order. The large tables are used where they lie.
type file []byte

func (f *file) bytes(n int) []byte {
	taken := (*f)[:n]
	*f = (*f)[n:]
	return taken
}

func (f *file) floats(n int) []float32 {
	values := make([]float32, n)
	_, _ = binary.Decode(f.bytes(4*n), binary.LittleEndian, values) // fails only for too few bytes
	return values
}

func (f *file) matrix(in, out int) matrix {
	return matrix{f.bytes(in * out), f.floats(out), f.floats(out)}
}

func (f *file) layerNorm() layerNorm { return layerNorm{f.floats(width), f.floats(width)} }

// Load reads the weights that were trained with a vocabulary, and keeps them.
func Load(weights []byte, vocabulary Vocabulary) *Encoder {
	f, pieces := file(weights), len(vocabulary)+marks
	e := &Encoder{
		pieces: f.bytes(pieces * width / 2), pieceScales: f.floats(pieces),
		positions: f.floats(MaxTokens * width), parts: f.floats(2 * width), embedded: f.layerNorm(),
	}
	for i := range e.layers {
		e.layers[i] = layer{
			attend: f.matrix(width, 3*width), mix: f.matrix(width, width), mixed: f.layerNorm(),
			up: f.matrix(width, inner), down: f.matrix(inner, width), done: f.layerNorm(),
		}
	}
	e.head, e.headBias = f.floats(Outputs*width), f.floats(Outputs)
	return e
}

// mostRows leaves room for the last tile and panel to run past the tokens.
const mostRows = (MaxTokens + panelWidth - 1) / panelWidth * panelWidth

// workspace holds a row for each token. It takes 2 MB, which one pick after another would otherwise leave as garbage.
type workspace struct {
	x, seen, change [mostRows * width]float32
	wide            [mostRows * inner]float32
	scores          [mostRows * mostRows]float32
	panel           [inner * panelWidth]float32
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Logits scores the mean of the prompt's vectors, once each has seen the whole turn.
func (e *Encoder) Logits(t Tokens) (logits [Outputs]float64) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	e.embed(w.x[:], t)
	for i, l := range e.layers {
		rows := len(t.IDs)
		l.attend.apply(w.wide[:], w.x[:], rows, w.panel[:])
		if i == depth-1 {
			rows = t.Prompt
		}
		w.attend(rows, len(t.IDs))
		l.mix.apply(w.change[:], w.seen[:], rows, w.panel[:])
		l.mixed.apply(w.x[:rows*width], w.change[:])
		l.up.apply(w.wide[:], w.x[:], rows, w.panel[:])
		gelu(w.wide[:rows*inner])
		l.down.apply(w.change[:], w.wide[:], rows, w.panel[:])
		l.done.apply(w.x[:rows*width], w.change[:])
	}
	var mean [width]float32
	for i, value := range w.x[:t.Prompt*width] {
		mean[i%width] += value / float32(t.Prompt)
	}
	for k, bias := range e.headBias {
		logits[k] = float64(bias)
		for i, value := range mean {
			logits[k] += float64(value * e.head[k*width+i])
		}
	}
	return logits
}

func (e *Encoder) embed(x []float32, t Tokens) {
	const middleStep = 7.5
	for at, id := range t.IDs {
		part := e.parts
		if at >= t.Prompt {
			part = part[width:]
		}
		for i := range width {
			step := e.pieces[(int(id)*width+i)/2] >> (i % 2 * 4) & 15
			x[at*width+i] = (float32(step)-middleStep)*e.pieceScales[id] + part[i]
		}
	}
	e.embedded.apply(x[:len(t.IDs)*width], e.positions)
}

// attend fills seen for the first rows, from each token's query, key and value in wide.
func (w *workspace) attend(rows, tokens int) {
	const stride, keys, values = 3 * width, width, 2 * width
	for head := 0; head < width; head += headWidth {
		for first := 0; first < tokens; first += panelWidth {
			for token := range panelWidth {
				for i, key := range w.wide[(first+token)*stride+keys+head:][:headWidth] {
					w.panel[i*panelWidth+token] = key
				}
			}
			multiply(w.scores[first:], mostRows, w.wide[head:], stride, rows, w.panel[:headWidth*panelWidth])
		}
		for row := range rows {
			softmax(w.scores[row*mostRows:][:tokens], 1/math.Sqrt(headWidth))
		}
		for first := head; first < head+headWidth; first += panelWidth {
			for token := range tokens {
				copy(w.panel[token*panelWidth:], w.wide[token*stride+values+first:][:panelWidth])
			}
			multiply(w.seen[first:], width, w.scores[:], mostRows, rows, w.panel[:tokens*panelWidth])
		}
	}
}

// apply adds the change to each row of x, and then normalises the row.
func (n layerNorm) apply(x, change []float32) {
	for start := 0; start < len(x); start += width {
		row := x[start:][:width]
		var sum, squares float64
		for i, added := range change[start:][:width] {
			row[i] += added
			sum, squares = sum+float64(row[i]), squares+float64(row[i])*float64(row[i])
		}
		mean := sum / width
		scale := float32(1 / math.Sqrt(squares/width-mean*mean+1e-12))
		for i := range row {
			row[i] = (row[i]-float32(mean))*scale*n.scales[i] + n.offsets[i]
		}
	}
}
