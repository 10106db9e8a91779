//go:build !windows && (!unix || aix || solaris)

package checkpoint

import (
	"errors"
	"os"
)

func lock(*os.File) error { return errors.ErrUnsupported }
