// Package usrlocal shows a toolkit at /usr/local/cuda to one command, through a mount namespace. The machine itself does not change.
package usrlocal

import "errors"

// HelperName is what cuenv is called by inside the namespace, where it makes the mounts and then becomes the command.
const HelperName = "cuenv-usr-local"

// ErrForbidden says that this system gives users no namespace of their own to mount in.
var ErrForbidden = errors.New("this system does not let cuenv show the toolkit at /usr/local/cuda")

// View is what a command is to see.
type View struct {
	// Toolkit is its real directory, and Series the X.Y of /usr/local/cuda-X.Y.
	Toolkit, Series string
}
