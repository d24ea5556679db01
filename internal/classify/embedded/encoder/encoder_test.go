package encoder

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"effort/internal/classify"
)

func TestVectorInstructionsAgreeWithPlainGo(t *testing.T) {
	draw := rand.New(rand.NewPCG(1, 2))
	for _, terms := range []int{1, 7, width} {
		steps, x := make([]byte, terms*panelWidth), make([]float32, tileRows*(terms+3))
		for i := range steps {
			steps[i] = byte(draw.Int())
		}
		for i := range x {
			x[i] = draw.Float32() - 0.5
		}
		panel, plainPanel := make([]float32, len(steps)), make([]float32, len(steps))
		widen(panel, steps)
		if plainWiden(plainPanel, steps); !slices.Equal(panel, plainPanel) {
			t.Fatalf("widened to %v, want %v", panel, plainPanel)
		}
		const stride = panelWidth + 5
		got, want := make([]float32, tileRows*stride), make([]float32, tileRows*stride)
		tile(got, stride, x, terms+3, panel)
		plainTile(want, stride, x, terms+3, panel)
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.01 }) {
			t.Errorf("%d terms: got %v, want %v", terms, got, want)
		}
	}
}

func TestTheTabledGELUIsClose(t *testing.T) {
	for x := -9.0; x < 9; x += 0.0137 {
		got := []float32{float32(x)}
		if gelu(got); math.Abs(float64(got[0])-x*(1+math.Erf(x/math.Sqrt2))/2) > 1e-5 {
			t.Errorf("gelu(%v) is %v", x, got)
		}
	}
}

func TestReading(t *testing.T) {
	v := ParseVocabulary("<s>\t0\n</s>\t0\n<unk>\t0\n▁\t-3\n▁dead\t-8\nlock\t-8\n▁deadl\t-9\nock\t-9\n▁a\t-2\n▁b\t-2\n▁c\t-2\n")
	if got := v.Read(classify.Input{Prompt: " ＤeadLock\r\nไ", PreviousAnswer: "a", PreviousPrompt: "b"}); !slices.Equal(got.IDs, []int32{0, 4, 5, 3, 2, 1, 8, 1, 9, 1}) || got.Prompt != 6 {
		t.Errorf("got %v", got)
	}
	long := "a " + strings.Repeat("b ", 1e6) + "c"
	got := v.Read(classify.Input{Prompt: long, PreviousAnswer: long, PreviousPrompt: long})
	if ids := got.IDs; len(ids) != MaxTokens || ids[1] != 8 || ids[got.Prompt-2] != 10 || ids[got.Prompt] != 9 {
		t.Errorf("want both ends of the prompt and the end of the answer, got %v", ids)
	}
}
