// Command image builds the container image without a daemon or a base image. It runs in its own folder.
package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	root    = "../.."
	program = "zone-agent"
	bundle  = "etc/ssl/certs/ca-certificates.crt"
)

var (
	reference     = flag.String("tag", "", "the image's name; its tag is the version that the binary reports")
	architectures = flag.String("arch", "amd64,arm64", "architectures to build for")
	certificates  = flag.String("ca", "/"+bundle, "root certificates, for a control cluster whose kubeconfig names none")
	push          = flag.Bool("push", false, "push all architectures under the one name")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("error: ", err)
	}
}

func run() error {
	tag, err := name.NewTag(*reference)
	if err != nil {
		return err
	}
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for architecture := range strings.SplitSeq(*architectures, ",") {
		dir := filepath.Join(root, "bin", "image", architecture)
		image, err := build(dir, architecture, tag.TagStr())
		if err == nil {
			err = tarball.WriteToFile(dir+".tar", tag, image)
		}
		if err == nil {
			err = check(dir, architecture)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", architecture, err)
		}
		log.Printf("wrote bin/image/%s.tar", architecture)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}}})
	}
	if !*push {
		return nil
	}
	return remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain))
}

func build(dir, architecture, version string) (v1.Image, error) {
	binary := filepath.Join(dir, program)
	compile := exec.Command("go", "build", "-C", root, "-o", strings.TrimPrefix(binary, root+"/"), //nolint:gosec // The caller's own arguments.
		"-ldflags", "-s -w -X github.com/zone-agent/zone-agent/internal/buildinfo.release="+version, "./cmd/zone-agent")
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+architecture), os.Stderr
	if err := compile.Run(); err != nil {
		return nil, err
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	for _, file := range []struct {
		name, from string
		mode       int64
	}{{bundle, *certificates, 0o444}, {program, binary, 0o555}} {
		content, err := os.ReadFile(file.from)
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: file.name, Mode: file.mode, Size: int64(len(content))})
		}
		if err == nil {
			_, err = archive.Write(content)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/" + program}, User: "65532:65532"},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

// check replaces the binary in dir with the entry point of the image as it was written. That must be static and, if it can, run.
func check(dir, architecture string) error {
	image, err := tarball.ImageFromPath(dir+".tar", nil)
	if err != nil {
		return err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return err
	}
	files := tar.NewReader(mutate.Extract(image))
	for header := (&tar.Header{}); "/"+header.Name != config.Config.Entrypoint[0]; {
		if header, err = files.Next(); err != nil {
			return fmt.Errorf("find the entry point: %w", err)
		}
	}
	content, err := io.ReadAll(files)
	if err != nil {
		return err
	}
	parsed, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(parsed.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return errors.New("the binary is not static")
	}
	binary := filepath.Join(dir, program)
	if err := os.WriteFile(binary, content, 0o600); err != nil || runtime.GOOS != "linux" || runtime.GOARCH != architecture {
		return err
	}
	version := exec.Command(binary, "version") //nolint:gosec // It was just built.
	version.Stdout, version.Stderr = os.Stdout, os.Stderr
	return version.Run()
}
