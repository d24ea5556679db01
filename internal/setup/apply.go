package setup

import (
	"errors"
	"fmt"
	"slices"

	"effort/internal/client/install"
	"effort/internal/measure/advice"
)

// Apply carries out the accepted offers. A change that fails leaves its file as it was, and does not stop the others.
// The error says that nothing was changed.
func (p *Plan) Apply() error {
	j, err := readJournal(p.in.Config.Paths)
	if err != nil {
		return err
	}
	p.Applied = true
	for _, offer := range p.Offers {
		if !offer.Accepted {
			continue
		}
		p.Steps = append(p.Steps, offer.Steps...)
		// Routing must not start under the wrong goal, so a file's values go in together.
		for _, changes := range byFile(offer.Changes) {
			p.note(j.set(offer.ID, changes))
		}
		if offer.ID == advice.Routing {
			p.install(j)
		}
	}
	return nil
}

func byFile(changes []Change) (files [][]Change) {
	for _, change := range changes {
		switch last := len(files) - 1; {
		case change.Key == nil:
		case last >= 0 && files[last][0].Path == change.Path:
			files[last] = append(files[last], change)
		default:
			files = append(files, []Change{change})
		}
	}
	return files
}

func (p *Plan) install(j *journal) {
	for _, c := range p.installed() {
		if !slices.Contains(j.Clients, c.Name) {
			j.Clients = append(j.Clients, c.Name)
			p.note(j.save())
		}
		done, err := c.Install.Install(c.Name, p.in.Shell)
		p.Steps = append(p.Steps, done.Steps...)
		if errors.Is(err, install.ErrShell) {
			p.Steps = append(p.Steps, fmt.Sprintf("%s is not routed: effort %v.", c.Title, err))
		} else {
			p.note(err)
		}
	}
}

func (p *Plan) note(err error) {
	if err != nil && !slices.Contains(p.Failures, err.Error()) {
		p.Failures = append(p.Failures, err.Error())
	}
}
