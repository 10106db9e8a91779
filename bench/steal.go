package main

import (
	"fmt"
	"os"
)

// noisySteal is the share of stolen time above which a row's figures carry a warning.
const noisySteal = 0.05

// watchSteal returns a function that gives the share of processor time since
// that a virtual machine's host gave to others. Without /proc/stat it is 0.
func watchSteal() func() float64 {
	stolenBefore, allBefore := ticks()
	return func() float64 {
		stolen, all := ticks()
		return (stolen - stolenBefore) / max(all-allBefore, 1)
	}
}

func ticks() (stolen, all float64) {
	stat, _ := os.ReadFile("/proc/stat")
	var user, nice, system, idle, waiting, irq, softIRQ float64
	if _, err := fmt.Sscanf(string(stat), "cpu %f %f %f %f %f %f %f %f", &user, &nice, &system, &idle, &waiting, &irq, &softIRQ, &stolen); err != nil {
		return 0, 0
	}
	return stolen, user + nice + system + idle + waiting + irq + softIRQ + stolen
}
