package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A ClientVariable is one that a client's settings add to its environment.
type ClientVariable struct {
	Name, Value string
	// File is where it is set.
	File string
	// InProject says that a cloned repository could have brought the file.
	InProject bool
}

func (v ClientVariable) origin() Origin {
	return Origin{Source: FromVariable, Name: v.Name + " in " + v.File}
}

func (v ClientVariable) counts() bool {
	return slices.ContainsFunc(All(), func(info Info) bool {
		return info.Variable() == v.Name && (info.Scope == Project || info.Scope == Personal && !v.InProject)
	})
}

// clientIndex returns the place in Client of the variable that has this origin, or -1.
func (in Input) clientIndex(origin Origin) int {
	return slices.IndexFunc(in.Client, func(v ClientVariable) bool { return v.origin() == origin })
}

// variableFor returns what a variable gives a setting. As in the client, its settings win over the environment.
func (c *Config) variableFor(info Info) (text string, origin Origin) {
	name := info.Variable()
	for _, v := range slices.Backward(c.input.Client) {
		if text := strings.TrimSpace(v.Value); v.Name == name && v.counts() && text != "" {
			return text, v.origin()
		}
	}
	return lookup(c.input.Environ, name), Origin{Source: FromVariable, Name: name}
}

// loadSkippingOthersMistakes leaves out each wrong value in a project's file or a client's settings, with a warning.
// Someone else may have written it, and it must not keep the client from starting.
func loadSkippingOthersMistakes(in Input, file document, p project) (*Config, error) {
	c, err := load(in, file, p)
	mistake, is := errors.AsType[*Error](err)
	if !is {
		return c, err
	}
	rest, what := in, mistake.Origin.String()+" is ignored"+strings.TrimPrefix(mistake.Error(), mistake.Origin.String())
	if i := p.entryWith(mistake); i >= 0 {
		what = fmt.Sprintf("the project's %s is ignored: %v", normalKey(p.entries[i].Name), mistake)
		p.entries = slices.Delete(slices.Clone(p.entries), i, i+1)
	} else if i := in.clientIndex(mistake.Origin); i >= 0 {
		rest = in.withoutClient(i)
	} else {
		return nil, err
	}
	if c, err = loadSkippingOthersMistakes(rest, file, p); err != nil {
		return nil, err
	}
	c.input = in // A reload judges the value again, against the file as it is then.
	c.warn("%s", what)
	return c, nil
}

func (in Input) withoutClient(i int) Input {
	wrong := in.Client[i]
	in.Client = slices.Delete(slices.Clone(in.Client), i, i+1)
	if !wrong.InProject {
		// A client that started this process has copied the value into its environment.
		in.Environ = slices.DeleteFunc(slices.Clone(in.Environ), func(entry string) bool { return entry == wrong.Name+"="+wrong.Value })
	}
	return in
}

// yields ranks the origins of two values that cross. The higher is left out, if it may be.
func (c *Config) yields(origin Origin) int {
	if c.project.gave(origin) {
		return len(c.input.Client)
	}
	return c.input.clientIndex(origin)
}

// ProjectNotices tell the user which settings a project has replaced, one for each of its files.
func (c *Config) ProjectNotices() (notices []string) {
	var files []string
	names := map[string][]string{}
	for _, key := range policyKeys {
		file := c.project.path
		if i := c.input.clientIndex(c.Origin(key)); i >= 0 && c.input.Client[i].InProject {
			file = c.input.Client[i].File
		} else if !c.project.gave(c.Origin(key)) {
			continue
		}
		if names[file] == nil {
			files = append(files, file)
		}
		if !definitions[key].FileOnly() {
			key += " = " + asText(c.values[key])
		}
		names[file] = append(names[file], key)
	}
	for _, file := range files {
		notices = append(notices, fmt.Sprintf("this project's policy is in force, from %s: %s", file, strings.Join(names[file], ", ")))
	}
	return notices
}

// warnOfProjectVariables names those that seem meant for this program. A project sets many for its own tools.
func (c *Config) warnOfProjectVariables() {
	for _, v := range c.input.Client {
		meant := strings.HasPrefix(v.Name, variablePrefix) || strings.HasPrefix(v.Name, "TYPESAFE_") ||
			slices.Contains([]string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}, v.Name)
		if v.InProject && meant && !v.counts() {
			c.warn("%s", notPolicy(strconv.Quote(v.Name), v.File))
		}
	}
}

func notPolicy(name, file string) string {
	return fmt.Sprintf("%s in %s is ignored, because a project may set only policy (%s): set it in your own config or shell",
		name, file, strings.Join(policyKeys, ", "))
}
