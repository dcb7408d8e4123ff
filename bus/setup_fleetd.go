package bus

// FleetdSetup is fleetd's Setup. fleetd is Ready once it has obeyed the fleet's
// orders, or has found that the cluster cannot be reached.
type FleetdSetup struct {
	Access   FleetAccess `json:"access"`
	Dir      string      `json:"dir"` // fleetd's own folder
	Instance string      `json:"instance"`
	Name     string      `json:"name"`
	Owner    string      `json:"owner"`
	Host     string      `json:"host"`
	Run      string      `json:"run"`
	// Stored is the number of the last entry on the disk.
	Stored uint64 `json:"stored"`
}

// FleetAccess is what it takes to join a cluster: the content of each file.
type FleetAccess struct {
	URL         string `json:"url"`
	Credentials []byte `json:"credentials"`
	CA          []byte `json:"ca,omitempty"`
	Cert        []byte `json:"cert,omitempty"`
	Key         []byte `json:"key,omitempty"`
}
