package download

import (
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cuenv/internal/testkit"
)

func honest(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
}

func reset(w http.ResponseWriter, _ *http.Request) {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		if tcp, ok := connection.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0)
		}
		_ = connection.Close()
	}
}

// onlyWhole answers 416 to every range.
func onlyWhole(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Range") != "" {
		w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
		return
	}
	half(w, r)
}

func TestAnyShortRunOfFaultsIsOvercome(t *testing.T) {
	faults := []http.HandlerFunc{
		half, reset, stalled, onlyWhole, status(http.StatusTooManyRequests), status(http.StatusServiceUnavailable),
		func(w http.ResponseWriter, r *http.Request) { half(w, r); reset(w, r) },
		func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	}
	testkit.Property(t, func(rt *rapid.T) {
		var answers []http.HandlerFunc
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, len(faults)-1), 1, retries-1).Draw(rt, "faults") {
			answers = append(answers, faults[n])
		}
		r := newRig(t, append(answers, rapid.SampledFrom([]http.HandlerFunc{honest, plain(body)}).Draw(rt, "at last"))...)
		r.client.Patience = 300 * time.Millisecond
		if rapid.Bool().Draw(rt, "a manifest") {
			var got string
			if err := r.client.Document(t.Context(), r.url, func(data []byte) error { got = string(data); return nil }); got != body {
				rt.Fatal(err)
			}
		} else if got := r.fetch(bodySum, rapid.SampledFrom([]int{0, len(body)}).Draw(rt, "size")); got != body {
			rt.Fatalf("%.200s", got)
		}
	})
}
