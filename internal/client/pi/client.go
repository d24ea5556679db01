// Package pi is what effort knows about pi.
package pi

import "effort/internal/client"

// Client describes pi.
var Client = client.Client{
	Name:     "pi",
	Headless: &driver,
}
