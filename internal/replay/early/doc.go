// Package early is imported by the cuenv binary for its effect. Packages start
// up in order of readiness, so this one runs before cobra, TLS and the rest do.
package early
