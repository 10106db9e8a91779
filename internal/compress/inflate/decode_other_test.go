//go:build !amd64 || purego

package inflate

func eachDecoder(test func()) { test() }
