package anthropic

import (
	"regexp"
	"strings"

	"effort/internal/wire"
	"effort/internal/wire/vertex"
)

// On Vertex AI the model is in the path, and the rest of a call is the same, beta header included.
var vertexPath = regexp.MustCompile(`(/projects/[^/]+/locations/[^/]+)/publishers/anthropic/models/([^/]+):(?:rawPredict|streamRawPredict)$`)

// vertexCounter stands in the model's place when tokens are counted. The model is then in the body.
const vertexCounter = "count-tokens"

// vertexCall returns the project with its location, and the model. Both are empty for any other path.
func vertexCall(path string) (project, model string) {
	if match := vertexPath.FindStringSubmatch(path); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// locateOnVertex keeps a Google login away from Anthropic's own host, whatever the path starts with.
func locateOnVertex(project, path string) wire.Location {
	if strings.HasPrefix(path, "/projects/") {
		// Some SDKs count /v1 as part of the base URL.
		path = "/v1" + path
	}
	return wire.Location{Origin: vertex.Origin("/v1" + project), Path: path}
}
