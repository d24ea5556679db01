package config

import (
	"fmt"
	"strings"

	"effort/internal/support/settingsfile"
	"effort/internal/support/spelling"
)

// Set gives one top-level key a new value in the file at path, which it creates if need be. Comments, layout,
// line ends and encoding stay. Nothing is written unless the result is a valid config.
func Set(path, key, value string) error {
	if def, known := definitions[key]; !known || def.FileOnly() {
		return fmt.Errorf("cannot set %q: %s", key, spelling.Instead(key, keys()))
	}
	if _, err := readFile(path); err != nil {
		return err
	}
	file, err := settingsfile.Read(path)
	if err == nil {
		err = file.Set(settingsfile.Key{key}, quote(value))
	}
	if err != nil {
		return &Error{Origin: Origin{Source: FromFile, Name: path}, Err: fmt.Errorf("%w: edit it yourself", err)}
	}
	changed, err := parse(path, file.Bytes())
	if err != nil {
		return err
	}
	if _, err := load(Input{}, changed, project{}); err != nil {
		return err
	}
	if err := file.Write(); err != nil {
		return fmt.Errorf("save the settings: %w: make it writable, or edit it yourself", err)
	}
	return nil
}

func quote(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(value) + `"`
}
