.PHONY: build test lint demo bench release

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o build/cuenv ./cmd/cuenv

# The tests in e2e run a binary that Go's test cache knows nothing of.
test:
	go test -count=1 -timeout 80m ./...

lint:
	go build ./...
	go vet ./...
	GOOS=darwin go vet ./cmd/... ./shellinit/... ./shims/... ./versions/...
	golangci-lint run ./...
	GOOS=windows golangci-lint run --tests=false ./cmd/... ./internal/... ./shellinit/... ./shims/...
	shellcheck install.sh examples/demo.sh bench/prepare.sh .ci/* internal/*/*.sh internal/hostcc/gcctree/sealed.sh shellinit/hooks/*.bash

demo:
	@examples/demo.sh

bench:
	go run ./bench -chart docs/benchmarks.svg

# Archives for each platform, in dist.
release:
	goreleaser release --snapshot --clean
