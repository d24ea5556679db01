package config

import (
	"slices"
	"strings"
)

// policyKeys are the settings that only steer which level is picked, or how that is shown. They alone count from a
// project. Every other setting, a new one included, may name a host, a command, a key or a file, and does not.
var policyKeys = []string{
	"mode", "enabled", "headless", "goal", "floor", "ceiling", "threshold", "steps", "confidence", "trial",
	"shift_budget", "inband", "model_switch", "phases", "routes", "route_tool", "skill_bridge", "status_line",
	"skills", "skills_hold_back", "skills_listing", "verbosity",
}

// IsPolicy reports whether a project may give the setting a value.
func (i Info) IsPolicy() bool { return slices.Contains(policyKeys, i.Key) }

// IsPolicyVariable reports whether a variable is that of a setting which a project may give a value.
func IsPolicyVariable(name string) bool {
	return slices.ContainsFunc(policyKeys, func(key string) bool { return Info{Key: key}.Variable() == name })
}

// A ClientVariable is one that a client's settings add to its environment.
type ClientVariable struct {
	Name, Value string
	// File is where it is set.
	File string
	// InProject says that a cloned repository could have brought the file.
	InProject bool
}

// variableFor returns what a variable gives a setting. As in the client, its settings win over the environment.
func (c *Config) variableFor(info Info) (text string, origin Origin) {
	name := info.Variable()
	for _, v := range slices.Backward(c.input.Client) {
		if v.Name == name && info.IsPolicy() {
			return strings.TrimSpace(v.Value), Origin{Source: FromVariable, Name: name + " in " + v.File}
		}
	}
	return lookup(c.input.Environ, name), Origin{Source: FromVariable, Name: name}
}

// warnOfProjectVariables names those that seem meant for this program. A project sets many for its own tools.
func (c *Config) warnOfProjectVariables() {
	for _, v := range c.input.Client {
		meant := strings.HasPrefix(v.Name, variablePrefix) || strings.HasPrefix(v.Name, "TYPESAFE_") ||
			slices.Contains([]string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"}, v.Name)
		if v.InProject && meant && !IsPolicyVariable(v.Name) {
			c.warn("%q in %s is ignored, because a project may set only policy, such as the goal: set it in your own config or shell", v.Name, v.File)
		}
	}
}
