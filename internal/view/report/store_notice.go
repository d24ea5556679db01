package report

import "fmt"

// StoreNotice tells the user that routing goes on without the store.
func StoreNotice(err error) string { return fmt.Sprintf("no level is changed while %v", err) }
