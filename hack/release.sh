#!/bin/sh
# Pushes the image $IMAGE, and writes the binaries and the charts of its tag to bin/release.
set -eu
cd "$(dirname "$0")/.."
version=${IMAGE##*:}
export GOFLAGS=-trimpath CGO_ENABLED=0
rm -rf bin/release bin/charts
mkdir -p bin/release

for platform in linux-amd64 linux-arm64 darwin-amd64 darwin-arm64; do
  GOOS=${platform%-*} GOARCH=${platform#*-} go build -o "bin/release/zone-agent-$platform" \
    -ldflags "-s -w -X github.com/zone-agent/zone-agent/internal/buildinfo.release=$version" ./cmd/zone-agent
done
cp -RL config/charts bin/charts
for chart in zone-agent zone-agent-control; do
  sed "s|repository: zone-agent$|repository: ${IMAGE%:*}|" "config/charts/$chart/values.yaml" >"bin/charts/$chart/values.yaml"
  helm package "bin/charts/$chart" --version "${version#v}" --app-version "$version" --destination bin/release
done
(cd bin/release && sha256sum -- * >SHA256SUMS)
go run -C hack/image . -tag "$IMAGE" -push
