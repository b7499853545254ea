package ui

import (
	"regexp"
	"strings"
)

// HideSecrets takes out of every address in text its user and password, a conda token, and the values of its query.
func HideSecrets(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return regexp.MustCompile(`(?i)\b(?:https?|socks5h?)://\S+`).ReplaceAllStringFunc(text, func(address string) string {
		address = regexp.MustCompile(`://.*[^/]@`).ReplaceAllString(address, "://***@")
		return regexp.MustCompile(`(/t/)[^/"]+|([?&][^=&]+=)[^&"]+`).ReplaceAllString(address, "$1$2***")
	})
}
