package toolcall

import (
	"encoding/json"
	"testing"

	"effort/internal/router/step"
)

func TestAToolFromTheDecisionAPIIsSettledByItsFacts(t *testing.T) {
	const flagsAll = true
	for _, c := range []struct {
		tool     string
		flagsAll bool
		want     step.Result
	}{
		{`{"name":"Bash","input":"cat nope.txt","is_error":true,"output":"Exit code 1\ncat: nope.txt"}`, flagsAll, step.Excused},
		{`{"name":"Bash","input":"cat a | make","is_error":true,"output":"Exit code 1"}`, flagsAll, step.Failed},
		{`{"name":"Bash","input":"make","is_error":false,"output":"Exit code 1"}`, flagsAll, step.OK},
		{`{"name":"Bash","input":"make","is_error":true,"output":"This command requires approval"}`, flagsAll, step.Excused},
		{`{"name":"bash","input":"make","is_error":true,"output":"so far\n\nCommand timed out after 5 seconds"}`, flagsAll, step.Failed},
		{`{"name":"bash","input":"make","is_error":true,"output":"boom"}`, !flagsAll, step.Failed},
		{`{"name":"edit","is_error":true}`, !flagsAll, step.Excused},
		{`{"name":"run","input":"make","exit_code":2}`, !flagsAll, step.Failed},
		{`{"name":"run","input":"make","exit_code":0}`, !flagsAll, step.OK},
		{`{"name":"run","is_error":false,"denied":true}`, flagsAll, step.Excused},
		{`{"name":"Bash","input":"cat nope.txt","result":"failed","exit_code":1}`, flagsAll, step.Failed},
		{`{"name":"read"}`, flagsAll, step.Unclear},
	} {
		tool := step.Tool{Result: step.Unclear}
		if err := json.Unmarshal([]byte(c.tool), &tool); err != nil {
			t.Fatal(err)
		}
		if got := Settle(tool, c.flagsAll).Result; got != c.want {
			t.Errorf("%s is %q, want %q", c.tool, got, c.want)
		}
	}
}
