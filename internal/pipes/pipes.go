// Package pipes makes the pipes between tenon and other programs faster.
package pipes
