package gemini

import (
	"strings"
	"testing"

	"effort/internal/client/launch"
	"effort/internal/testkit/scratch"
)

func TestGeminiStartsUnroutedWhereABaseURLWouldBreakIt(t *testing.T) {
	const settings = ".gemini/settings.json"
	const saved = "\ufeff{ // mine\r\n\"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\",},}}"
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"saved login":       {map[string]string{settings: saved}, ""},
		"only a key":        {map[string]string{".env": "GEMINI_API_KEY=dummy"}, "selectedType"},
		"login by variable": {map[string]string{".gemini/.env": "export GOOGLE_GENAI_USE_VERTEXAI='true' # work"}, ""},
		"sandbox":           {map[string]string{settings: saved, "project/" + settings: `{"tools": {"sandbox": "docker"}}`}, "sandbox"},
	} {
		t.Run(name, func(t *testing.T) {
			scratch.Project(t, c.files)
			t.Setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", "none")
			setup := readSetup(launch.Args{"-p", "hi"})
			err := setup.obstacle()
			if err == nil && setup.lacksLogin() {
				err = setup.checkLoginOverride(t.Context(), "a-client-with-no-version")
			}
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestGeminiTakesABaseURLFromTheUsersOwnDotenvAlone(t *testing.T) {
	for path, own := range map[string]bool{".gemini/.env": true, "project/.env": false} {
		scratch.Project(t, map[string]string{path: "GOOGLE_GEMINI_BASE_URL = \"https://gateway.example.com/g\"\r\n"})
		if setup := readSetup(nil); setup.ownDotenv != own || setup.getenv(baseVariables[0]) != "https://gateway.example.com/g" {
			t.Errorf("%s: %+v", path, setup)
		}
	}
}
