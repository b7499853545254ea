package ui

import (
	"testing"

	"cuenv/internal/testkit"
)

func TestAddressesLoseTheirSecrets(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://me:hush@host/a": refused`:     `Get "https://***@host/a": refused`,
		"http://hush@host and HTTP://a:h/u@sh@b/c":  "http://***@host and HTTP://***@b/c",
		"https://host/t/hush/channel":               "https://host/t/***/channel",
		`"https://host/a?token=hush&sig=hush" gave`: `"https://host/a?token=***&sig=***" gave`,
		"https://host/@scope/a, file:///t/a, gcc@9": "https://host/@scope/a, file:///t/a, gcc@9",
	} {
		testkit.Equal(t, HideSecrets(text), want)
	}
}
