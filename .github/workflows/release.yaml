name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
  packages: write
jobs:
  release:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
    - uses: actions/checkout@v5
    - uses: actions/setup-go@v6
      with: {go-version-file: go.mod}
    - uses: mamba-org/setup-micromamba@v2
    - name: Build the binaries and charts, and push the image
      run: |
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        make release IMAGE="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
    - name: Publish
      run: |
        for chart in bin/release/*.tgz; do
          bin/kube/bin/helm push "$chart" "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
        done
        gh release create "$GITHUB_REF_NAME" --notes-file CHANGELOG.md bin/release/*
