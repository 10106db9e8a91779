package outlet

import (
	"errors"
	"os"
	"runtime"
)

// SyncFolder makes the names in a folder outlast a loss of power. Windows has no call for it.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
