// Package download fetches files over HTTP and verifies them.
package download

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
	"github.com/hashicorp/go-retryablehttp"

	"cuenv/internal/fault"
	"cuenv/internal/ui"
)

// CertificateHint is the advice for a server whose certificate is not trusted.
const CertificateHint = "behind a proxy that inspects TLS, set SSL_CERT_FILE to a bundle that holds its CA"

// Program saves the executable at url as path, if its SHA-256 is the one given.
// The proxy variables and SSL_CERT_FILE apply.
func Program(ctx context.Context, u *ui.UI, url, sum, path string) error {
	response, err := get(ctx, url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o777))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	bar := u.Bar(filepath.Base(path), response.ContentLength)
	defer bar.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(file, hash, &meter{bar: bar}), response.Body); err != nil {
		return fault.WithHint(fmt.Errorf("the download of %s broke off: %w", url, err), "run the command again")
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != sum {
		return fault.WithHint(fmt.Errorf("%s has SHA-256 %s, not the expected %s", url, got, sum), "check the mirror and any proxy; the file was not kept")
	}
	return file.CloseAtomicallyReplace()
}

func get(ctx context.Context, url string) (*http.Response, error) {
	client := retryablehttp.NewClient()
	client.Logger, client.RetryMax, client.RetryWaitMin = nil, 3, 300*time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	if transport, ok := client.HTTPClient.Transport.(*http.Transport); ok {
		transport.ResponseHeaderTimeout = time.Minute
		transport.RegisterProtocol("file", http.NewFileTransport(http.Dir("/")))
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, fault.WithHint(fmt.Errorf("the certificate of %s is not trusted: %w", request.Host, certificate.Err), CertificateHint)
	}
	if err != nil {
		return nil, fault.WithHint(err, "check the network and HTTPS_PROXY")
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fault.WithHint(fmt.Errorf("%s answered %s", url, response.Status), "check the mirror, or try again later")
	}
	return response, nil
}

type meter struct {
	bar  ui.Bar
	done int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.done += int64(len(p))
	m.bar.Set(m.done)
	return len(p), nil
}
