package proxy

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"effort/internal/catalog"
	"effort/internal/router/level"
	"effort/internal/router/shift"
	"effort/internal/testkit/standin"
)

func TestAMadeUpNextModelOfEachMakerIsRoutedAndPriced(t *testing.T) {
	for _, test := range []struct {
		speaker, model, like string
		// The first turn is a chore, and the second goes back up to the client's high.
		chore level.Level
		back  shift.Delivery
	}{
		{"messages", "claude-opus-40-1", "claude-opus-5-6", level.Low, shift.InBand},
		{"responses", "gpt-40.1-astra", "gpt-6.3-astra", level.Low, shift.InBand},
		{"gemini", "gemini-40.1-flash", "gemini-3.8-flash", level.Medium, shift.Paid},
	} {
		t.Run(test.model, func(t *testing.T) {
			r := &rig{t: t, provider: standin.New(t, standin.WithModel(test.model, test.like)), home: t.TempDir()}
			r.restart("inband=on")
			t.Cleanup(r.stop)
			client := speakers()[slices.IndexFunc(speakers(), func(s speaker) bool { return s.name == test.speaker })]

			var items []string
			for _, turn := range []struct {
				prompt   string
				sent     level.Level
				delivery shift.Delivery
			}{{"low chore", test.chore, shift.Cold}, {"high bug", level.High, test.back}} {
				items = append(items, fmt.Sprintf(client.user, turn.prompt))
				body := fmt.Sprintf(client.body, test.model, strings.Repeat("Be brief. ", 4000), strings.Join(items, ","))
				if test.speaker == "gemini" {
					body = strings.Replace(body, fmt.Sprintf(`"model":%q,`, test.model), "", 1)
				}
				got := r.post(client.path(test.model), body, "Anthropic-Version", "2023-06-01")
				if got.status != http.StatusOK {
					t.Fatalf("%q: %+v", turn.prompt, got)
				}
				reply, _ := client.echo(gjson.Parse(got.body))
				items = append(items, reply...)

				rec, arrived := r.lastRecord(), r.last()
				acting := append([]string{arrived.TopLevel}, arrived.InBand...)[len(arrived.InBand)]
				if level.FromWire(acting) != turn.sent || rec.Delivery != turn.delivery || turn.delivery == shift.InBand && rec.Cache != shift.CacheHit {
					t.Errorf("%q went out at %s, %s, with a cache %s: %s", turn.prompt, acting, rec.Delivery, rec.Cache, rec.Reason)
				}
				earlier := catalog.Builtin().Lookup(rec.AssumedFrom, time.Now())
				if want := earlier.Cost(rec.Usage); want == 0 || rec.Cost == nil || math.Abs(*rec.Cost-want) > 1e-12 {
					t.Errorf("%q is priced at %v from %q, want %v", turn.prompt, rec.Cost, rec.AssumedFrom, want)
				}
			}
		})
	}
}
