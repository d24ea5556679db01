package gateway

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"effort/internal/support/logs"
	"effort/internal/testkit/habitstest"
	"effort/internal/testkit/standin"
)

func TestATeamReachesANamedUpstreamBehindItsToken(t *testing.T) {
	provider, host := standin.New(t), standin.New(t)
	r := &rig{t: t}
	cfg, err := load(t, team, fmt.Sprintf("upstream=openai=%s,local=%s", provider.URL, host.URL))
	r.must(err)
	g := Open(cfg, logs.JSON(&r.log), habitstest.All)
	defer g.Close()
	r.Server = httptest.NewServer(g)
	defer r.Close()

	body := responsesBody(says("commit this"))
	if refusal := r.call(403, "/upstream/locl/v1/responses", body); strings.Contains(refusal, "local") {
		t.Errorf("a stranger learned an upstream's name: %s", refusal)
	}
	r.call(404, "/t/"+alice+"/upstream/locl/v1/responses", body)
	r.call(200, "/t/"+alice+"/upstream/local/v1/responses", body)
	if sent := host.Requests(); len(sent) != 1 || sent[0].Effective != "low" || len(provider.Requests()) > 0 {
		t.Errorf("the host got\n%s\nand the provider\n%s", sent, provider.Requests())
	}
}
