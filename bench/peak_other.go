//go:build !unix

package main

import "os"

// peakOf is 0 where the system keeps no such figure for an ended process.
func peakOf(*os.ProcessState) int64 { return 0 }

func ownPeak() int64 { return 0 }
