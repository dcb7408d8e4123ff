package bus

import (
	"errors"
	"os"

	"boxwood/services/config"
)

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

// ReadFleetAccess reads the files that a [fleet] table names.
func ReadFleetAccess(table *config.Fleet) (FleetAccess, error) {
	access := FleetAccess{URL: table.URL}
	var failures []error
	for content, path := range map[*[]byte]string{
		&access.Credentials: table.Credentials, &access.CA: table.CA, &access.Cert: table.Cert, &access.Key: table.Key,
	} {
		if path != "" {
			var err error
			*content, err = os.ReadFile(path)
			failures = append(failures, err)
		}
	}
	return access, errors.Join(failures...)
}
