package doctor

import (
	"fmt"
	"os/exec"
)

const gateFix = "`box init` writes `list` and tool grants instead"

func kernel() []Check {
	program, err := exec.LookPath("/usr/bin/sandbox-exec")
	if err != nil {
		err = fmt.Errorf("%w; it is part of macOS, so repair the system", err)
	}
	return []Check{check("seatbelt", Failed, program, err)}
}
