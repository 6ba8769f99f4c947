// Package buildinfo says which build of zone-agent this is.
package buildinfo

import "runtime/debug"

// release is set by the linker in a release build.
var release string

// Version returns the release, or else the version that Go recorded.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// UserAgent is how the binary introduces itself to API servers.
func UserAgent() string { return "zone-agent/" + Version() }
