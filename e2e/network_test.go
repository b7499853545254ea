package e2e

import (
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"cuenv/internal/testkit"
)

// serveMicromamba makes the channel a mirror of micromamba's releases too. The
// real file is needed, since cuenv checks it against its makers' checksum.
func (u *user) serveMicromamba(c *channel) {
	u.Helper()
	program := testkit.Program(u, "micromamba")
	if version, _ := exec.Command(program, "--version").Output(); strings.TrimSpace(string(version)) != "2.9.0" {
		testkit.Missing(u, "micromamba 2.9.0")
	}
	c.on("micromamba-linux-", func(w http.ResponseWriter, r *http.Request) bool {
		http.ServeFile(w, r, program)
		return true
	})
}

func TestAMissingMicromambaIsFetchedAndVerified(t *testing.T) {
	u := newUser(t)
	c := u.channel()
	testkit.Must(t, os.Remove(u.system("usr/bin/micromamba")))
	u.env["CUENV_MICROMAMBA_MIRROR"] = c.URL
	u.refused(1, "install 12.4", "cannot fetch micromamba", "404")
	c.on("micromamba", func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, "#!/bin/sh\n: >"+u.path("ran")+"\n")
		return true
	})
	u.refused(1, "install 12.4", "wrong checksum", "not the expected")
	testkit.Equal(t, u.tree(u.path(".cache/cuenv/micromamba"))+u.tree(u.path("ran")), "")

	u.serveMicromamba(c)
	testkit.Contains(t, u.cuenv("install 12.4").stderr, "fetching micromamba", "compiled a test kernel")
	testkit.Lacks(t, u.cuenv("install 13.0").stderr, "fetching micromamba")
}

// tunnelTo returns a proxy that leads every CONNECT to one loopback address, and counts them.
func tunnelTo(t *testing.T, address string) (url string, tunnels *atomic.Int32) {
	t.Helper()
	tunnels = new(atomic.Int32)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tunnels.Add(1)
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
		_, _ = io.Copy(client, server)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL, tunnels
}

func TestAProxyAndACompanyCAAreHonoured(t *testing.T) {
	u := newUser(t)
	c := u.newChannel()
	c.Config.ErrorLog = log.New(io.Discard, "", 0)
	c.StartTLS()
	u.serveMicromamba(c)
	// The test server's certificate is for this reserved name, which only the proxy ever sees.
	const mirror = "https://example.com"
	proxy, tunnels := tunnelTo(t, c.Listener.Addr().String())
	delete(u.env, "https_proxy")
	u.env["HTTPS_PROXY"], u.env["CUENV_MICROMAMBA_MIRROR"] = proxy, mirror
	u.mirror(mirror)
	ca := u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw})))

	u.refused(1, "install 12.4", "the certificate of example.com is not trusted", "SSL_CERT_FILE")
	u.env["SSL_CERT_FILE"] = ca
	u.cuenv("install 12.4")
	testkit.Equal(t, tunnels.Load() > 2, true)

	delete(u.env, "SSL_CERT_FILE")
	u.refused(1, "install 13.0", "the certificate of conda-forge is not trusted", "SSL_CERT_FILE")
}
