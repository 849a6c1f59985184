package gitops_test

import (
	"testing"

	"github.com/probesmith/probesmith/internal/testkit/clitest"
)

func FuzzAnEditOfAReleaseChangesOnlyTheProbe(f *testing.F) {
	const values = "check:\n  timeoutSeconds: 3\n"
	for _, release := range []string{
		fromGit + "  values:\n    check: {periodSeconds: 5}\n",
		fromGit + "  valuesFrom:\n  - {kind: ConfigMap, name: tuning}\n  - {kind: Secret, name: a}\n" + tuning,
		fromGit + "  valuesFrom: [{kind: ConfigMap, name: tuning, valuesKey: four, targetPath: check.timeoutSeconds}]\n" + tuning,
		fromGit + slowPostRenderer,
		withHelm("valueFiles: [../envs/*.yaml], ignoreMissingValueFiles: true"),
		withHelm(`values: "check: {timeoutSeconds: 4}", parameters: [{name: check.periodSeconds, value: "5"}]`),
		withHelm(`valuesObject: {a: b}, parameters: [{name: check.timeoutSeconds, value: "5", forceString: false}]`),
		application + "  sources:\n  - path: shop\n    helm:\n      valueFiles:\n      - $values/envs/a.yaml\n  - ref: values\n",
	} {
		f.Add(release, values)
	}
	f.Fuzz(func(t *testing.T, release, values string) {
		clitest.CheckEdit(t, withShop(files{"web.yaml": release, "envs/a.yaml": values}), ".")
	})
}
