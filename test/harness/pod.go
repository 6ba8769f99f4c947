package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Namespace is where the charts are installed.
const Namespace = "zone-agent"

// Workload is a chart's Deployment. The harness is its kubelet: it runs the binary with the
// Deployment's arguments, volumes and ServiceAccount, and changes only paths and ports.
type Workload struct {
	// Tap sees the calls to the workload's own cluster. It is nil in a fleet without taps.
	Tap *Tap
	// Pods are all that were started, the latest last.
	Pods []*Pod

	plane        *Plane
	name, binary string
}

// Pod is one run of a workload.
type Pod struct {
	*Process
	// MetricsAddress and HealthAddress are its ports.
	MetricsAddress, HealthAddress string

	dir     string
	volumes []corev1.Volume
}

// Pod returns the latest pod.
func (w *Workload) Pod() *Pod { return w.Pods[len(w.Pods)-1] }

// Running reports whether any pod runs.
func (w *Workload) Running() bool {
	return slices.ContainsFunc(w.Pods, func(p *Pod) bool { return p.Running() })
}

// Kill is kill -9 for every pod.
func (w *Workload) Kill() {
	for _, pod := range w.Pods {
		pod.Kill()
	}
}

// Start starts one more pod, with further arguments. The first does not wait for a dead leader's Lease to end.
func (w *Workload) Start(ctx context.Context, extra ...string) error {
	meta := metav1.ObjectMeta{Namespace: Namespace, Name: w.name}
	deployment := &appsv1.Deployment{ObjectMeta: meta}
	if err := w.plane.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); err != nil {
		return err
	}
	if !w.Running() {
		if err := w.plane.Delete(ctx, &coordinationv1.Lease{ObjectMeta: meta}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	spec := deployment.Spec.Template.Spec
	pod := &Pod{MetricsAddress: FreeAddress(), HealthAddress: FreeAddress(), dir: w.plane.file(fmt.Sprintf("%s-%d", w.name, len(w.Pods))), volumes: spec.Volumes}
	address, kubeconfig := w.plane.Address, filepath.Join(pod.dir, "serviceaccount.kubeconfig")
	if w.Tap != nil {
		address = w.Tap.Address()
	}
	token, err := w.plane.Token(ctx, Namespace, spec.ServiceAccountName)
	if err = errors.Join(err, w.plane.WriteKubeconfig(kubeconfig, address, Namespace, clientcmdapi.AuthInfo{Token: token}), w.mount(ctx, pod)); err != nil {
		return err
	}
	args := spec.Containers[0].Args
	for i := range args {
		for _, mount := range spec.Containers[0].VolumeMounts {
			args[i] = strings.Replace(args[i], mount.MountPath, filepath.Join(pod.dir, mount.Name), 1)
		}
	}
	args = append(args, "--kubeconfig", kubeconfig, "--metrics-bind-address", pod.MetricsAddress, "--health-probe-bind-address", pod.HealthAddress)
	if pod.Process, err = StartProcess(pod.dir+".log", w.binary, append(args, extra...)...); err == nil {
		w.Pods = append(w.Pods, pod)
	}
	return err
}

// Remount brings the volumes of the running pods up to date, as a kubelet does every minute or so.
func (w *Workload) Remount(ctx context.Context) (err error) {
	for _, pod := range w.Pods {
		if pod.Running() {
			err = errors.Join(err, w.mount(ctx, pod))
		}
	}
	return err
}

// mount puts each volume in place by swapping a symbolic link, as a kubelet does.
func (w *Workload) mount(ctx context.Context, pod *Pod) error {
	for _, volume := range pod.volumes {
		secret, config := corev1.Secret{Data: map[string][]byte{}}, corev1.ConfigMap{}
		var err error
		if volume.Secret != nil {
			err = w.plane.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: volume.Secret.SecretName}, &secret)
		} else {
			err = w.plane.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: volume.ConfigMap.Name}, &config)
		}
		for name, content := range config.Data {
			secret.Data[name] = []byte(content)
		}
		dir := filepath.Join(pod.dir, fmt.Sprint(volume.Name, time.Now().UnixNano()))
		err = errors.Join(err, os.MkdirAll(dir, 0o700))
		for name, content := range secret.Data {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o400))
		}
		if err = errors.Join(err, os.Symlink(dir, dir+".link"), os.Rename(dir+".link", filepath.Join(pod.dir, volume.Name))); err != nil {
			return err
		}
	}
	return nil
}

// Probe asks for /healthz or /readyz.
func (p *Pod) Probe(ctx context.Context, path string) error {
	_, err := fetch(ctx, "http://"+p.HealthAddress+path)
	return err
}

// Fetch reads a path of the metrics port.
func (p *Pod) Fetch(ctx context.Context, path string) ([]byte, error) {
	return fetch(ctx, "http://"+p.MetricsAddress+path)
}

// Metric returns the sum of a metric's series whose labels have all the given texts, such as kind="Team".
func (p *Pod) Metric(ctx context.Context, name string, labels ...string) (float64, error) {
	exposition, err := p.Fetch(ctx, "/metrics")
	if err != nil {
		return 0, err
	}
	sum, found := Sum(exposition, name, labels...)
	if !found {
		return 0, fmt.Errorf("no series %s%v", name, labels)
	}
	return sum, nil
}

// Sum adds up the series of a metric in Prometheus' text format.
func Sum(exposition []byte, name string, labels ...string) (sum float64, found bool) {
	for line := range strings.Lines(string(exposition)) {
		if !strings.HasPrefix(line, name+"{") && !strings.HasPrefix(line, name+" ") {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
		if err == nil && !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			sum, found = sum+value, true
		}
	}
	return sum, found
}

func fetch(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return body, err
}
