package lint

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/probe/engine"
)

// timingRules are about the numbers of a probe.
var timingRules = []*Rule{
	{
		Rule: model.Rule{
			Name:     "liveness-tight-timeout",
			Severity: engine.SeverityInfo,
			Summary:  "A liveness probe has one second to get its answer",
			Reason: "A container that is throttled, or is collecting garbage, can take longer. It is then killed for being busy. " +
				"It is a warning with a CPU limit of 500m or less, if the program runs on a JVM or one slow answer kills it. " +
				"A TCP probe is not reported, because the kernel answers it, and commands are left to exec-timeout.",
			Hint: "raise timeoutSeconds",
		},
		Bad: `resources: {limits: {cpu: 200m}}
livenessProbe:
  httpGet: {port: 8080}`,
		Good: `resources: {limits: {cpu: 200m}}
livenessProbe:
  httpGet: {port: 8080}
  timeoutSeconds: 5`,
		eachProbe: scheduled(engine.Liveness, livenessTightTimeout),
	},
	{
		Rule: model.Rule{
			Name:     "liveness-no-start-allowance",
			Severity: engine.SeverityWarning,
			Summary:  "Liveness can kill the container before it is expected to be ready",
			Reason: "With no startup probe, liveness limits the time to start. " +
				"It is a warning if that time is no longer than the readiness probe's initial delay. " +
				"It is info if liveness is a TCP probe and readiness is not, or if a StatefulSet has under 60 s to start. " +
				"A probe that only looks for the process is not reported.",
			Hint: "give the container more time to start, best with a startup probe",
		},
		Bad: `livenessProbe:
  tcpSocket: {port: 8080}
readinessProbe:
  tcpSocket: {port: 8080}
  initialDelaySeconds: 60`,
		Good: `livenessProbe:
  tcpSocket: {port: 8080}
  initialDelaySeconds: 60
readinessProbe:
  tcpSocket: {port: 8080}
  initialDelaySeconds: 60`,
		eachProbe: scheduled(engine.Liveness, livenessNoStartAllowance),
	},
	{
		Rule: model.Rule{
			Name:     "startup-adds-nothing",
			Severity: engine.SeverityInfo,
			Summary:  "A startup probe allows little time, or less than liveness would",
			Reason: "With the defaults a startup probe allows 20 s, the same as no startup probe. " +
				"A sidecar's startup probe is not reported, because its job is to delay the other containers.",
			Hint: "raise failureThreshold, or set budgetSeconds in a policy",
		},
		Bad: `startupProbe:
  tcpSocket: {port: 8080}`,
		Good: `startupProbe:
  tcpSocket: {port: 8080}
  failureThreshold: 30`,
		eachProbe: scheduled(engine.Startup, startupAddsNothing),
	},
	{
		Rule: model.Rule{
			Name:     "startup-over-deadline",
			Severity: engine.SeverityInfo,
			Summary:  "A startup probe allows more time than its Deployment's rollout does",
			Reason: "A pod that uses that time fails the rollout with ProgressDeadlineExceeded while it is still starting. " +
				"The deadline is 600 s unless it is set.",
			Hint: "raise spec.progressDeadlineSeconds",
		},
		Bad: `startupProbe:
  tcpSocket: {port: 8080}
  failureThreshold: 90`,
		Good: `startupProbe:
  tcpSocket: {port: 8080}
  failureThreshold: 60`,
		eachProbe: scheduled(engine.Startup, startupOverDeadline),
	},
	{
		Rule: model.Rule{
			Name:     "timeout-over-period",
			Severity: engine.SeverityInfo,
			Summary:  "A timeout is longer than the period",
			Reason: "Attempts never overlap, so when they hang the timeout sets the pace, and the verdict comes later than the period" +
				" suggests. That seldom does harm, so this rule is off by default.",
			Hint: "lengthen periodSeconds, or shorten timeoutSeconds",
		},
		OptIn: true,
		Bad: `readinessProbe:
  tcpSocket: {port: 8080}
  timeoutSeconds: 15`,
		Good: `readinessProbe:
  tcpSocket: {port: 8080}
  timeoutSeconds: 10`,
		eachProbe: timeoutOverPeriod,
	},
	{
		Rule: model.Rule{
			Name:     "slow-liveness-kill",
			Severity: engine.SeverityInfo,
			Summary:  "A hung container lingers for the pod's long grace period",
			Reason: "After a liveness failure the kubelet waits the pod's grace period, here 300 s or more, before SIGKILL. " +
				"A database may want that.",
			Hint: "give the liveness probe its own terminationGracePeriodSeconds",
		},
		Bad: `kind: Pod
spec:
  terminationGracePeriodSeconds: 3600
  containers:
    - name: app
      image: app
      livenessProbe:
        tcpSocket: {port: 8080}`,
		Good: `kind: Pod
spec:
  terminationGracePeriodSeconds: 3600
  containers:
    - name: app
      image: app
      livenessProbe:
        tcpSocket: {port: 8080}
        terminationGracePeriodSeconds: 30`,
		eachProbe: scheduled(engine.Liveness, slowLivenessKill),
	},
}

// scheduled runs a rule on probes of one kind whose handler and timings are known.
func scheduled(k engine.Kind, rule func(*check, engine.Schedule)) func(*check) {
	return func(c *check) {
		if c.probe.Kind != k || len(c.probe.Actions) == 0 {
			return
		}
		if schedule, known := c.probe.Schedule(); known {
			rule(c, schedule)
		}
	}
}

func livenessTightTimeout(c *check, s engine.Schedule) {
	handler := c.probe.Actions[0].Type
	if s.Timeout != 1 || handler == engine.HandlerTCPSocket || handler == engine.HandlerExec || c.writesZeroTimeout() {
		return
	}
	f := c.report(string(engine.FieldTimeout), "liveness allows 1 s for an answer")
	f.offerField(atLeastTimeout, roomyTimeout)
	if !c.isThrottled() {
		return
	}
	f.Message += " from a container that is throttled at " + c.container.CPULimit + " CPU"
	if s.Failures == 1 || c.server().hasVariable(isForJVM) {
		f.Severity = engine.SeverityWarning
	}
}

const (
	atLeastTimeout = "atLeast.timeoutSeconds"
	// roomyTimeout and roomyStart are the seconds that a hint allows where nothing tells what is needed.
	roomyTimeout = 5
	roomyStart   = 300
)

// writesZeroTimeout reports whether zero-is-default tells why the current probe has one second.
func (c *check) writesZeroTimeout() bool {
	written, isWritten := c.probe.Get(engine.FieldTimeout)
	return isWritten && written == 0
}

func (c *check) isThrottled() bool {
	if c.container.CPULimit == "" {
		return false
	}
	limit, err := resource.ParseQuantity(c.container.CPULimit)
	return err == nil && limit.Sign() > 0 && limit.MilliValue() <= 500
}

func isForJVM(variable string) bool {
	return strings.Contains(variable, "JAVA_") || strings.Contains(variable, "JVM_") || strings.HasPrefix(variable, "SPRING_")
}

func livenessNoStartAllowance(c *check, s engine.Schedule) {
	if c.probes[engine.Startup] != nil || c.container.Part != nil { // the rest of a part may have a startup probe
		return
	}
	var readyAfter int64
	readiness := c.probes[engine.Readiness]
	if readiness != nil {
		readyAfter, _ = readiness.Value(engine.FieldInitialDelay)
	}
	var f *draft
	c.handler = &c.probe.Actions[0]
	switch safe := s.SafeStart(); {
	case readyAfter > 0 && safe <= readyAfter && !c.onlyFindsProcess():
		f = c.report("", "liveness can kill the container after %d s, but the first readiness check comes only after %d s",
			safe, readyAfter)
		if c.handler.Type == engine.HandlerTCPSocket && engine.FindAction(readiness.Actions, engine.HandlerTCPSocket) == nil {
			f.Severity = engine.SeverityInfo // the port may open long before the program is ready
		}
	case c.pod.Kind == "StatefulSet" && safe < 60 && !c.onlyFindsProcess():
		f = c.report("", "the container has %d s to start, which is short if it has data to recover", safe)
		f.Severity = engine.SeverityInfo
	default:
		return
	}
	budget := max(roomyStart, 2*readyAfter)
	f.offer(
		set(engine.Startup, "strategy", engine.AddIfMissing),
		set(engine.Startup, "from", engine.Liveness),
		set(engine.Startup, "budgetSeconds", budget),
	)
	f.offerField("atLeast.initialDelaySeconds", max(2*readyAfter, 60))
}

// onlyFindsProcess reports whether the current handler passes as soon as the program runs, however long that takes to start.
func (c *check) onlyFindsProcess() bool {
	calls := c.script().calls
	return len(calls) == 1 && listHas("pgrep pidof true", calls[0].Program)
}

func startupAddsNothing(c *check, s engine.Schedule) {
	if c.container.Role == engine.RoleSidecar {
		return
	}
	var byLiveness int64
	if liveness := c.probes[engine.Liveness]; liveness != nil {
		if without, known := liveness.Schedule(); known {
			byLiveness = without.SafeStart()
		}
	}
	var f *draft
	switch {
	case s.SafeStart() < byLiveness:
		f = c.report("", "the startup probe allows %d s, and liveness alone would allow %d s", s.SafeStart(), byLiveness)
	case s.SafeStart() <= 30:
		f = c.report("", "the startup probe allows only %d s", s.SafeStart())
	default:
		return
	}
	f.offerField("budgetSeconds", max(roomyStart, byLiveness))
}

func startupOverDeadline(c *check, s engine.Schedule) {
	if deadline := c.pod.DeadlineSeconds; deadline > 0 && s.SafeStart() > deadline {
		c.report("", "the startup probe allows %d s, and the rollout fails after %d s", s.SafeStart(), deadline)
	}
}

func timeoutOverPeriod(c *check) {
	if s, known := c.probe.Schedule(); known && s.Timeout > s.Period && len(c.probe.Actions) > 0 {
		f := c.report(string(engine.FieldTimeout), "the timeout of %d s is longer than the period of %d s", s.Timeout, s.Period)
		f.offerField(string(engine.FieldPeriod), s.Timeout)
	}
}

func slowLivenessKill(c *check, _ engine.Schedule) {
	grace := ptr.Deref(c.pod.GraceSeconds, 0)
	if c.probe.TerminationGracePeriodSeconds == nil && !c.probe.Unknown(engine.FieldGracePeriod) && grace >= 300 {
		f := c.report("", "a hung container is restarted only %d s after liveness fails", grace)
		f.offerField(string(engine.FieldGracePeriod), corev1.DefaultTerminationGracePeriodSeconds)
	}
}
