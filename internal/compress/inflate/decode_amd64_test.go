//go:build !purego

package inflate

func eachDecoder(test func()) {
	if test(); useAssembly {
		useAssembly = false
		defer func() { useAssembly = true }()
		test()
	}
}
