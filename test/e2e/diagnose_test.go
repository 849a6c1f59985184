//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/probesmith/probesmith/internal/support/parallel"
	"github.com/probesmith/probesmith/internal/testkit"
)

// fillWithTrouble makes pods with a status and four events each. A probe keeps killing every tenth.
func fillWithTrouble(t testing.TB, namespace string, count int) {
	fill(t, namespace, count)
	client := kubernetes.NewForConfigOrDie(server).CoreV1()
	pods, err := client.Pods(namespace).List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	parallel.For(count, func(i int) {
		pod := &pods.Items[i]
		isKilled := i%10 == 0
		pod.Status = statusOf(pod, isKilled)
		if _, err := client.Pods(namespace).UpdateStatus(t.Context(), pod, metav1.UpdateOptions{}); err != nil {
			t.Error(err)
		}
		for _, event := range eventsOf(pod, isKilled) {
			if _, err := client.Events(namespace).Create(t.Context(), &event, metav1.CreateOptions{}); err != nil {
				t.Error(err)
			}
		}
	})
}

func statusOf(pod *corev1.Pod, isKilled bool) corev1.PodStatus {
	started := metav1.NewTime(time.Now().Add(-25 * time.Second))
	status := corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "10.0.0.1", QOSClass: pod.Status.QOSClass}
	for _, name := range []corev1.PodConditionType{
		corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled,
	} {
		status.Conditions = append(status.Conditions, corev1.PodCondition{Type: name, Status: "True", LastTransitionTime: started})
	}
	for _, c := range pod.Spec.Containers {
		container := corev1.ContainerStatus{Name: c.Name, Image: c.Image, Ready: !isKilled, Started: new(!isKilled)}
		if isKilled {
			container.RestartCount = 5
			container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}
			container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{StartedAt: started, FinishedAt: metav1.Now()}
		} else {
			container.State.Running = &corev1.ContainerStateRunning{StartedAt: started}
		}
		status.ContainerStatuses = append(status.ContainerStatuses, container)
	}
	return status
}

func eventsOf(pod *corev1.Pod, isKilled bool) (events []corev1.Event) {
	messages := map[string]string{
		"Pulled":    "Container image already present on machine",
		"Created":   "Created container",
		"Started":   "Started container",
		"Unhealthy": "Liveness probe failed: dial tcp 10.0.0.1:8080: connect: connection refused",
	}
	if isKilled {
		delete(messages, "Pulled")
		messages["Killing"] = "Container failed liveness probe, will be restarted"
	}
	about := corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
	about.FieldPath = "spec.containers{" + pod.Spec.Containers[0].Name + "}"
	for reason, message := range messages {
		events = append(events, corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{GenerateName: pod.Name + "."},
			InvolvedObject: about,
			Reason:         reason,
			Message:        message,
			Source:         corev1.EventSource{Component: "kubelet", Host: "node"},
			Count:          3,
			FirstTimestamp: metav1.Now(),
			LastTimestamp:  metav1.Now(),
		})
	}
	return events
}

func TestDiagnoseMakesNoRequestForAPod(t *testing.T) {
	fillWithTrouble(t, "trouble", 50)
	before := podRequests(t)
	out := testkit.Try(t, "", "probesmith", "diagnose", "--live", "-n", "trouble", "-o", "json")
	testkit.Equal(t, "requests", 1, podRequests(t)-before)
	causes := testkit.Decode[testkit.Diagnoses](t, out.Stdout).Causes()
	testkit.Equal(t, "workloads in trouble", 5, len(causes))
	testkit.Equal(t, "cause", "killed-while-starting liveness", causes["web0"])

	dump := kubectl(t, "", "get", "pods,events.events.k8s.io", "-n", "trouble", "-o", "yaml")
	fromDump := testkit.Try(t, dump, "probesmith", "diagnose", "-o", "json")
	testkit.Equal(t, "causes in a dump with the newer API", causes, testkit.Decode[testkit.Diagnoses](t, fromDump.Stdout).Causes())
}

// BenchmarkDiagnose reads 500 and then 5,000 pods, and four times as many events, with probesmith and with kubectl in turn.
func BenchmarkDiagnose(b *testing.B) {
	have := 0
	for _, pods := range []int{500, 5000} {
		fillWithTrouble(b, fmt.Sprint("trouble", pods), pods-have)
		have = pods
		b.Run(fmt.Sprint(pods), timeDiagnose)
	}
}

func timeDiagnose(b *testing.B) {
	var ours, theirs time.Duration
	var peakKiB int64
	for b.Loop() {
		start := time.Now()
		peakKiB = max(peakKiB, runDiagnose(b))
		ours += time.Since(start)

		start = time.Now()
		if err := exec.CommandContext(b.Context(), "kubectl", "get", "pods,events", "-A", "-o", "json").Run(); err != nil {
			b.Fatal(err)
		}
		theirs += time.Since(start)
	}
	b.ReportMetric(ours.Seconds()/float64(b.N), "probesmith-s")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "kubectl-s")
	b.ReportMetric(float64(peakKiB)/1024, "probesmith-MiB")
}

// runDiagnose returns its peak memory. That is read while it runs, since the figure that wait gives starts from this process's own.
func runDiagnose(b *testing.B) (peakKiB int64) {
	b.Helper()
	diagnose := exec.CommandContext(b.Context(), "probesmith", "diagnose", "--live", "-A")
	if err := diagnose.Start(); err != nil {
		b.Fatal(err)
	}
	for ; ; time.Sleep(2 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", diagnose.Process.Pid))
		_, rest, isRunning := strings.Cut(string(status), "VmHWM:")
		if !isRunning {
			break
		}
		_, _ = fmt.Sscan(rest, &peakKiB)
	}
	if err := diagnose.Wait(); diagnose.ProcessState.ExitCode() != 1 {
		b.Fatal("it has found no trouble: ", err)
	}
	return peakKiB
}
