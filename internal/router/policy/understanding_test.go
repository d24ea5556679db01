package policy

import (
	"strings"
	"testing"
)

func TestAskingForUnderstandingTakesWholeWordsAnywhere(t *testing.T) {
	for prompt, want := range map[string]bool{
		"Explain the lease": true, "please WALK ME THROUGH": true, "preview it, then review": true, "so what does it do?": true,
		"(analyse)": true, "preview the page": false, "walk me throughout": false, "show does not work": false,
		"run code_review": false, "what a mess": false, "": false,
	} {
		if got := asksForUnderstanding(prompt); got != want {
			t.Errorf("%q gives %v", prompt, got)
		}
	}
}

func TestOrderedMemoryIsToldFromLikeWords(t *testing.T) {
	for code, want := range map[string]bool{
		"compare(a, b); x.CompareAndSwap(0, 1)": true, "load(Ordering::SeqCst)": true, "std::atomic_thread_fence": true,
		"compare the memory in use": false, "Ordering::Less": false,
	} {
		if got := orderedMemory.MatchString(strings.ToLower(code)); got != want {
			t.Errorf("%q gives %v", code, got)
		}
	}
}
