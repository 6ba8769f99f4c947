#!/bin/sh
# Makes a control cluster and two zones with kind, installs the charts with the image, and runs the end-to-end suite.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
clusters='control east west'

finish() {
  status=$?
  for name in $clusters; do
    [ -s "$work/$name" ] || continue
    [ "$status" = 0 ] || kubectl --kubeconfig "$work/$name" logs --namespace zone-agent --selector app.kubernetes.io/name --prefix --tail 200 || true
    kind delete cluster --name "zone-agent-$name" --kubeconfig "$work/$name"
  done
  rm -rf "$work"
}
trap finish EXIT

install() {
  name=$1 chart=$2
  shift 2
  helm install "$chart" "config/charts/$chart" --kubeconfig "$work/$name" --namespace zone-agent --create-namespace \
    --set "image.repository=${IMAGE%:*},image.tag=${IMAGE##*:}" --wait "$@"
}

for name in $clusters; do
  kind create cluster --name "zone-agent-$name" --image "$KIND_NODE" --kubeconfig "$work/$name" --wait 3m
  kind load image-archive "bin/image/$(go env GOARCH).tar" --name "zone-agent-$name"
done
install control zone-agent-control
for name in east west; do
  bin/zone-agent join "$name" --kubeconfig "$work/control" --server https://zone-agent-control-control-plane:6443 >"$work/$name.credential"
  install "$name" zone-agent --set "zone=$name" --set-file "controlKubeconfig=$work/$name.credential"
done
E2E_BINARY=$PWD/bin/zone-agent go test -count 1 ./test/e2e -ginkgo.v -control "$work/control" -zones "east=$work/east,west=$work/west"
