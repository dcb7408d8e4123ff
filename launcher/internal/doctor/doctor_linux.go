package doctor

import (
	"fmt"

	"boxwood/services/sandbox/jail"
)

const gateFix = "run `sudo modprobe fuse` and install the fuse3 package, or give a container --device /dev/fuse; " +
	"without it, `box init` writes `list` and tool grants"

func kernel() []Check {
	abi, err := jail.LandlockABI()
	return []Check{check("landlock", Failed, fmt.Sprint("ABI ", abi), err)}
}
