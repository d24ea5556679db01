package redact

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

//go:generate go run effort/tools/secret-rules v1.10.1 betterleaks.tsv

//go:embed betterleaks.tsv
var knownTable string

// knownRules find the tokens of several hundred services, by the rules of betterleaks.
var knownRules = sync.OnceValue(func() (known []rule) {
	for line := range strings.Lines(knownTable) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		// A test reads every line of the table.
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		least, _ := strconv.ParseFloat(fields[2], 64)
		group, _ := strconv.Atoi(fields[3])
		known = append(known, rule{
			hints: strings.Split(fields[1], "|"), pattern: lazily(fields[4]), group: group,
			accept: func(secret string) bool { return entropy(secret) >= least },
		})
	}
	return known
})
