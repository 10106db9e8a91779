//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

var useAssembly = cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func decode(s *symbols) stop {
	if useAssembly {
		return decodeBMI(s)
	}
	return decodeGo(s)
}

//go:noescape
func decodeBMI(s *symbols) stop
