//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/probesmith/probesmith/internal/testkit"
)

func TestASOPSFileStillDecrypts(t *testing.T) {
	manifest := strings.Replace(testkit.Read(t, case1Manifest), "periodSeconds: 10", `periodSeconds: "10"`, 1) // for --fix
	asJSON, err := yaml.YAMLToJSON([]byte(manifest))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	testkit.Run(t, "", "age-keygen", "-o", "key.txt")
	t.Setenv("SOPS_AGE_KEY_FILE", "key.txt")
	t.Setenv("SOPS_DISABLE_VERSION_CHECK", "true")
	recipient := strings.TrimSpace(testkit.Run(t, "", "age-keygen", "-y", "key.txt"))
	for _, tt := range []struct {
		name, text, encrypts string
		// patch is the exit code of a patch that also finds a plain manifest.
		patch int
	}{
		{"image.yaml", manifest, "^image$", 1},
		{"image.json", string(asJSON), "^image$", 1},
		{"timing.yaml", manifest, "^timeoutSeconds$", 1},
		{"two.yaml", "apiVersion: v1\nkind: Secret\nstringData: {a: b}\n---\n" + manifest, "^stringData$", 1},
		{"all.yaml", manifest, ".*", 0},
		{"secret.yaml", "apiVersion: v1\nkind: Secret\nstringData: {a: b}\n", "^stringData$", 0},
	} {
		folder := t.TempDir()
		path := testkit.Write(t, folder+"/"+tt.name, tt.text)
		testkit.Write(t, folder+"/plain.yaml", testkit.Read(t, case1Manifest))
		testkit.Run(t, "", "sops", "encrypt", "--age", recipient, "--encrypted-regex", tt.encrypts, "--in-place", path)
		encrypted := testkit.Read(t, path)

		patched := testkit.Try(t, "", "probesmith", "patch", "-w", "--set", "liveness.failureThreshold=9", folder)
		testkit.Equal(t, tt.name+": "+patched.Stderr, tt.patch, patched.Code)
		linted := testkit.Try(t, "", "probesmith", "lint", "--fix", folder)
		isUnread := strings.Contains(linted.Stderr, "not read")
		testkit.Equal(t, tt.name+" is said to be unread: "+linted.Stderr, tt.name == "all.yaml", isUnread)
		testkit.Equal(t, tt.name+" has a finding on a ciphertext", false, strings.Contains(linted.Stdout, "ENC["))
		testkit.Equal(t, tt.name, encrypted, testkit.Read(t, path))
		testkit.Contains(t, testkit.Run(t, "", "sops", "decrypt", path), "apiVersion")
	}
}

func TestKubectlReadsJSONThatIsPrintedBesideYAML(t *testing.T) {
	edits := testkit.Root("internal", "cli", "testdata", "faults", "edits")
	const oddText = "\\/ \u0085 \u2028 \x7f \\ud83d"
	odd := testkit.Write(t, t.TempDir()+"/odd.json", `{
	"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "odd"},
	"data": {"a": "`+oddText+`"}
}`)
	stream := testkit.Run(t, "", "probesmith", "patch", "--set", "liveness.atLeast.timeoutSeconds=5",
		edits+"/emoji.json", edits+"/has-startup.yaml", odd)
	read := func(stdin, file string) string {
		return kubectl(t, stdin, "create", "--dry-run=client", "-f", file, "-o", "jsonpath={.metadata.annotations.note}{.data.a}")
	}
	testkit.Equal(t, "the strings", "ship it 🚀"+read("", odd), read(stream, "-"))
}
