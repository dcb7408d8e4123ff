package bus

// PydSetup is pyd's setup. Its listener is Daemon.Files[string(ServicePython)].
type PydSetup struct {
	Files FileSettings
	// Missing, if set, says that the host has no Python.
	Missing string
	// Library lists the folders that the interpreter reads by itself, beside its module search path.
	Library []string
	// Private is a folder of the interpreter's own, for shared memory and sockets.
	Private string
	// UserSite is the operator's folder of packages, if there is one. It is read through the gate.
	UserSite string
}
