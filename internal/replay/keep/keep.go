// Package keep files answers for package replay, which has to start too early to write files itself.
package keep

// Question is what a process was asked, and where its answer goes.
type Question struct {
	Argv, Environ []string
	Cache         string
	// Made lists the files that cuenv made for the answer, which holds only while they are there.
	Made []string
}
