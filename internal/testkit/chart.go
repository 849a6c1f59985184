package testkit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"testing"
	"testing/fstest"
)

// Shop returns the files of a chart, by their paths from its parent folder. The values under "check" are its only probe.
func Shop() map[string]string {
	return map[string]string{
		"shop/Chart.yaml":  "{apiVersion: v2, name: shop, version: 1.0.0}\n",
		"shop/values.yaml": "check:\n  tcpSocket: {port: 8080}\n  timeoutSeconds: 2\n",
		"shop/templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata: {name: "{{ .Release.Name }}"}
spec:
  containers:
    - name: app
      image: app
      livenessProbe: {{ toJson .Values.check }}
`,
	}
}

// Archive returns some files as a .tgz.
func Archive(t testing.TB, files map[string]string) []byte {
	t.Helper()
	folder := fstest.MapFS{}
	for path, text := range files {
		folder[path] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, err := range []error{archive.AddFS(folder), archive.Close(), zipper.Close()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return packed.Bytes()
}
