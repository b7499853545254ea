package download

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cuenv/internal/testkit"
	"cuenv/internal/ui"
)

var (
	body    = strings.Repeat("0123456789", 1000)
	bodySum = fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
)

type rig struct {
	*testing.T
	client   *Client
	url      string
	said     bytes.Buffer
	requests atomic.Int32
}

// newRig serves each request with the next of answers, and the last from then on.
func newRig(t *testing.T, answers ...http.HandlerFunc) *rig {
	r := &rig{T: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answers[min(int(r.requests.Add(1)), len(answers))-1](w, request)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	r.client = &Client{Cache: t.TempDir(), Checksums: t.TempDir(), Pause: time.Millisecond, Patience: time.Minute,
		UI: ui.New(nil, &r.said, func(string) string { return "" })}
	return r
}

// fetch returns the body, or the error's text.
func (r *rig) fetch(checksum string, size int) string {
	var got []byte
	_, err := r.client.Fetch(r.Context(), "", []File{{Name: "f", URL: r.url, Checksum: checksum, Size: int64(size)}},
		func(_ int, stream io.Reader) (err error) {
			got, err = io.ReadAll(stream)
			return err
		})
	if err != nil {
		return err.Error()
	}
	return string(got)
}

func plain(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func half(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = io.WriteString(w, body[:len(body)/2])
	_ = http.NewResponseController(w).Flush()
}

func stalled(w http.ResponseWriter, r *http.Request) { half(w, r); <-r.Context().Done() }

// rest serves only a request for the second half.
func rest(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Range") != "bytes=5000-" {
		w.WriteHeader(http.StatusTeapot)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
}

func TestTroubleOnTheWayIsOvercome(t *testing.T) {
	for name, answers := range map[string][]http.HandlerFunc{
		"resume":        {half, rest},
		"range ignored": {half, half, plain(body)},
		"busy":          {status(503), status(429), half, status(500), rest},
		"range refused": {half, status(416), plain(body)},
		"stall":         {stalled, rest},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, answers...)
			r.client.Patience = 500 * time.Millisecond
			testkit.Equal(t, r.fetch(bodySum, len(body)) == body, true)
		})
	}
}

func TestALaterRunResumesAndThenUsesTheCache(t *testing.T) {
	r := newRig(t, half, status(403), rest, status(403))
	testkit.Contains(t, r.fetch(bodySum, 0), "403")
	testkit.Equal(t, r.fetch(bodySum, 0) == body, true)
	r.client.Offline = true
	testkit.Equal(t, r.fetch(bodySum, 0) == body, true)
	testkit.Contains(t, r.fetch(strings.Repeat("0", 64), 0), "not in the cache")
	testkit.Equal(t, r.requests.Load(), 3)
}

func TestEachKindOfBadFileIsNamedAndNotKept(t *testing.T) {
	for message, answers := range map[string][]http.HandlerFunc{
		"wrong checksum":                  {plain("x" + body[1:])},
		"is truncated: 10 of 10000 bytes": {plain(body[:10])},
		"sent a web page":                 {plain("\n<!DOCTYPE html>")},
	} {
		r := newRig(t, append(answers, plain(body))...)
		testkit.Contains(t, r.fetch(bodySum, len(body)), message)
		testkit.Equal(t, r.fetch(bodySum, len(body)) == body, true)
	}
	testkit.Contains(t, newRig(t, half).fetch(bodySum, 0), "keeps breaking off")
}

func TestMD5(t *testing.T) {
	testkit.Equal(t, newRig(t, plain(body)).fetch(fmt.Sprintf("%x", md5.Sum([]byte(body))), 0) == body, true)
	testkit.Contains(t, newRig(t, plain(body)).fetch(strings.Repeat("a", 32), 0), "wrong checksum")
}

func TestAnUnpublishedChecksumIsRecordedAndThenHeldTo(t *testing.T) {
	r := newRig(t, plain("first"), plain("second"))
	testkit.Equal(t, r.fetch("", 0), "first")
	testkit.Equal(t, r.fetch("", 0), "first")
	testkit.Equal(t, strings.Count(r.said.String(), "no checksum is published for f"), 1)
	r.client.Cache = t.TempDir()
	testkit.Contains(t, r.fetch("", 0), "has changed since its first download")
}

// The server ends no file until all are being fetched and one is being read, so a sequential client would hang.
func TestFilesArriveTogetherAndAreReadMeanwhile(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	reading := make(chan struct{})
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		half(w, request)
		arrived.Done()
		arrived.Wait()
		<-reading
		_, _ = io.WriteString(w, body[len(body)/2:])
	})
	list := []File{{Name: "a", URL: r.url}, {Name: "b", URL: r.url}, {Name: "c", URL: r.url}}
	begin := sync.OnceFunc(func() { close(reading) })
	fetched, err := r.client.Fetch(t.Context(), "", list, func(int, io.Reader) error { begin(); return nil })
	testkit.Must(t, err)
	testkit.Equal(t, fetched[2], Fetched{SHA256: bodySum, Size: int64(len(body))})
}

func TestAHugeDocumentIsRefused(t *testing.T) {
	r := newRig(t, plain(strings.Repeat(" ", maxDocument+1)))
	err := r.client.Document(t.Context(), r.url, func([]byte) error { return nil })
	testkit.Contains(t, fmt.Sprint(err), "limit of 16 MiB")
}
