// Package record notes what a shim or a switch looks at, and files its answer for package memo to replay.
package record
