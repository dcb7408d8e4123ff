// Package version names this release.
package version

// Version is what `box --version` prints and what each run records.
const Version = "0.1.0"
