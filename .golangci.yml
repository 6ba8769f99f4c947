version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errchkjson, errorlint, forcetypeassert, ginkgolinter, gocritic, gosec, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close, (io.Closer).Close]
    gosec:
      # Reading the file that the user names is the job, and jitter needs no secret randomness.
      excludes: [G304, G404, G703]
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega, github.com/zone-agent/zone-agent/test/objects]
    depguard:
      rules:
        mappers-are-pure:
          files: ["**/mappers/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, k8s.io/api/, k8s.io/apimachinery/, github.com/openshift/api/, gopkg.in/inf.v0, github.com/zone-agent/zone-agent/apis/]
        engine-knows-no-kind:
          files: ["**/controllers/engine/*.go"]
          deny:
          - {pkg: github.com/zone-agent/zone-agent/controllers, desc: kinds describe themselves to the engine}
          - {pkg: github.com/zone-agent/zone-agent/apis/appuio, desc: kinds describe themselves to the engine}
        settings-stay-in-cmd:
          files: ["!**/cmd/**"]
          deny:
          - {pkg: github.com/spf13/viper, desc: only cmd reads settings}
        the-oracle-is-independent:
          files: ["**/test/faults/*.go"]
          deny:
          - {pkg: github.com/zone-agent/zone-agent/mappers, desc: the model must share no code with what it checks}
          - {pkg: github.com/zone-agent/zone-agent/internal, desc: the model must share no code with what it checks}
        real-servers:
          deny:
          - {pkg: sigs.k8s.io/controller-runtime/pkg/client/fake, desc: test against the harness}
  exclusions:
    rules:
    # Tests run programs, trust their own servers, and may fail by panic.
    - {path: '(_test\.go$|(^|/)test/)', linters: [gosec, forcetypeassert]}
    - {path: '(_test\.go$|(^|/)test/)', text: dot-imports|ST1001}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/zone-agent]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
