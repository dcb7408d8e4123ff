// Package operator names the person who runs Boxwood.
package operator

import (
	"os"
	"os/user"
	"strconv"
)

// Name is the account that this process runs as, for the records.
func Name() string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}
