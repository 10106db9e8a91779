//go:build !amd64 || purego

package inflate

func decode(s *symbols) stop { return decodeGo(s) }
