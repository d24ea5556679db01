package proxy

import "testing"

// TestFaultsThatOtherProxiesHaveHad names each publicly reported kind of fault, and runs the test that rules it out.
func TestFaultsThatOtherProxiesHaveHad(t *testing.T) {
	for fault, test := range map[string]func(*testing.T){
		"headers rebuilt":                  TestMessagesKeepTheClientsBetasAndMarkers,
		"trailing item hides the step":     TestMessagesTrailingMarkerIsAContinuationAndStays,
		"a level that the model lacks":     TestMessagesNeverGetALevelOrAnEffortThatTheModelLacks,
		"effort added where none was sent": TestMessagesNeverGetALevelOrAnEffortThatTheModelLacks,
		"an edit forgotten":                TestMessagesMarkerOutlastsARestartAndStaysWithItsReply,
		"top-level change on a warm cache": TestAWarmChangeIsOneUpdateAndNoOtherByte,
		"an edit in the wrong place":       TestMessagesMarkerOutlastsARestartAndStaysWithItsReply,
		"compressed body":                  TestCompressedBodies,
		"one floor for a whole family":     TestGeminiModelsEachKeepTheirOwnFloor,
	} {
		t.Run(fault, test)
	}
}
