package footprint

// unmapProgram has nothing to do: macOS does not count clean pages against a process.
func unmapProgram() {}
