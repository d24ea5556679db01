package systemone

// IsCredentialFile reports whether a path is that of a file whose text must never go to a service.
func IsCredentialFile(path string) bool { return isCredentialFile(path) }
