package config

// Variable returns the trimmed value of a variable that is no setting of ours, such as another program's key.
func (c *Config) Variable(name string) string { return lookup(c.input.Environ, name) }
