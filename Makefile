.PHONY: build test lint demo bench

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o build/cuenv ./cmd/cuenv

# The tests in e2e run a binary that Go's test cache knows nothing of.
test:
	go test -count=1 -timeout 60m ./...

lint:
	go build ./...
	go vet ./...
	golangci-lint run ./...
	shellcheck install.sh examples/demo.sh .ci/run .ci/glibc-headers shellinit/hooks/*.bash

demo:
	@examples/demo.sh

bench:
	go run ./bench
