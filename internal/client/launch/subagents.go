package launch

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"effort/internal/router/level"
	"effort/internal/router/step"
)

// A Definition is what a client's files name for a type of subagent, or with no Type for all of them.
type Definition struct {
	Type  string
	Level level.Level
	Model string
}

// MarkNamed notes on a subagent's first step whether a definition names its level or model. The request alone cannot
// show a level that equals the session's. Where it shows no type either, any definition that names its level counts.
func MarkNamed(st *step.Step, read func() []Definition) {
	if st.Loop != step.Subagent || !st.StartsTurn() {
		return
	}
	for _, d := range read() {
		// A plugin's agent has the plugin's name in front.
		own := st.Task.Type[strings.LastIndex(st.Task.Type, ":")+1:]
		switch {
		case d.Type == "" || strings.EqualFold(d.Type, own):
			st.Task.NamesLevel = st.Task.NamesLevel || d.Level != level.Unset
			st.Task.NamesModel = st.Task.NamesModel || d.Model != ""
		case own == "":
			st.Task.NamesLevel = st.Task.NamesLevel || d.Level == st.ClientLevel
		}
	}
}

var (
	frontMatter      = regexp.MustCompile(`(?s)\A[\s\x{feff}]*---.*?\n---`)
	frontMatterEntry = regexp.MustCompile(`(?m)^(\w+)[ \t]*:[ \t]*["']?([^"'\s#]*)`)
)

// ReadDefinitions reads the Markdown files under some folders, whose front matter has the level under levelKey.
// It skips what it cannot read: the client reports its own faulty files.
func ReadDefinitions(levelKey string, dirs ...string) (all []Definition) {
	for _, dir := range dirs {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
			file := filepath.Join(dir, name)
			if filepath.Ext(name) != ".md" {
				return nil
			}
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
				return nil
			}
			text, _ := os.ReadFile(file)
			fields := map[string]string{"name": strings.TrimSuffix(filepath.Base(name), ".md")}
			for _, entry := range frontMatterEntry.FindAllStringSubmatch(string(frontMatter.Find(text)), -1) {
				fields[strings.ToLower(entry[1])] = entry[2]
			}
			all = append(all, Definition{fields["name"], level.FromWire(strings.ToLower(fields[levelKey])), fields["model"]})
			return nil
		})
	}
	return all
}
