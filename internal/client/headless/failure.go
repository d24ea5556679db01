package headless

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"effort/internal/support/redact"
)

var errRefused = errors.New("the provider refuses")

var (
	loginFailure = regexp.MustCompile(`(?i)\b40[13]\b|unauthori[sz]ed|authenticat|api.key|log ?in\b|logged in`)
	rateLimit    = regexp.MustCompile(`(?i)\b429\b|rate.limit|usage.limit|quota|credit balance`)
)

// explainFailure adds a next step to what a client said. No such failure is one that more effort would mend.
func explainFailure(client, said string) error {
	said = redact.Ends(strings.Join(strings.Fields(said), " "), 400)
	switch {
	case rateLimit.MatchString(said):
		return fmt.Errorf("%s met a rate limit (%s): try again once it has reset", client, said)
	case loginFailure.MatchString(said):
		return fmt.Errorf("%s could not log in (%s): check its key, or start it by itself and log in", client, said)
	}
	return fmt.Errorf("%s failed (%s): check that it runs by itself with these arguments", client, said)
}
