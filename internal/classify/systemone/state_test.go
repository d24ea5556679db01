package systemone

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestThePrivacyPageNamesEveryFieldThatIsSent(t *testing.T) {
	page, err := os.ReadFile("../../../docs/privacy.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, state := range []reflect.Type{reflect.TypeFor[promptState](), reflect.TypeFor[stepState]()} {
		for i := range state.NumField() {
			name, _, _ := strings.Cut(state.Field(i).Tag.Get("json"), ",")
			if !strings.Contains(string(page), "`"+name+"`") {
				t.Errorf("docs/privacy.md does not name %q", name)
			}
		}
	}
}
